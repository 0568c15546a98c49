if(NOT FILCH_BUILD_LAB)
  return()
endif()

function(add_lab_test script)
  add_test(NAME lab.${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:filch-lab> ${ARGN})
  set_tests_properties(lab.${script} PROPERTIES LABELS lab TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

foreach(script arguments failures pages report sweep)
  add_lab_test(${script})
endforeach()

add_executable(ratios_test ratios.c ${filch_SOURCE_DIR}/perf/driver/statistics.c)
filch_compile_options(ratios_test)
target_link_libraries(ratios_test PRIVATE m)
add_test(NAME lab.ratios COMMAND ratios_test)
