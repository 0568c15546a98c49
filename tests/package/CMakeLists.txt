function(add_package_test scenario linkage)
  set(test package.${linkage}.${scenario})
  add_test(NAME ${test}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/scenario ${scenario} ${linkage} ${CMAKE_CURRENT_BINARY_DIR}/${linkage})
  set_tests_properties(${test} PROPERTIES
    LABELS package TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT "CC=${CMAKE_C_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}" ${ARGN})
endfunction()

foreach(linkage static shared)
  add_package_test(install ${linkage} FIXTURES_SETUP installed_${linkage})
  add_package_test(find_package ${linkage} FIXTURES_REQUIRED installed_${linkage})
  add_package_test(pkg_config ${linkage} FIXTURES_REQUIRED installed_${linkage})
  add_package_test(deque_alone ${linkage} FIXTURES_REQUIRED installed_${linkage})
  add_package_test(mismatch ${linkage} FIXTURES_REQUIRED installed_${linkage})
endforeach()
add_package_test(add_subdirectory static)
add_package_test(fetch_source_archive shared)
add_package_test(deb shared FIXTURES_REQUIRED installed_shared)
add_package_test(exports shared FIXTURES_REQUIRED installed_shared)
