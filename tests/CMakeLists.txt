find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
include(${filch_SOURCE_DIR}/cmake/Variants.cmake)

# One Criterion executable, as one CTest test. Criterion's own timeouts are unreliable with several jobs, so it runs
# one case at a time and CTest bounds the whole.
function(filch_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME" "SOURCES;LIBRARIES")
  add_executable(${test_NAME}_test ${test_SOURCES})
  filch_compile_options(${test_NAME}_test)
  target_link_libraries(${test_NAME}_test PRIVATE ${test_LIBRARIES} PkgConfig::CRITERION Threads::Threads)
  add_test(NAME ${test_NAME} COMMAND ${test_NAME}_test -j1)
  set_tests_properties(${test_NAME} PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
if(NOT FILCH_BUILD_EXAMPLES)
  list(REMOVE_ITEM suites examples)
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
