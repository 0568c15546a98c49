find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
include(${filch_SOURCE_DIR}/cmake/Variants.cmake)

# The C++ tests are left out if there is no compiler for them.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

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

# On another platform only the target portable_tests is built, which needs no Criterion.
if(FILCH_PORTABLE_TESTS)
  add_library(PkgConfig::CRITERION INTERFACE IMPORTED)
  set(suites api deque/concurrent fiber stress portable)
else()
  pkg_check_modules(CRITERION REQUIRED IMPORTED_TARGET criterion)
  file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  list(TRANSFORM suites REPLACE "/CMakeLists.txt" "")
endif()
if(NOT FILCH_BUILD_EXAMPLES)
  list(REMOVE_ITEM suites examples)
endif()
foreach(suite IN LISTS suites)
  add_subdirectory(${suite})
endforeach()
