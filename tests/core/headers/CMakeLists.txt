# These use the compilers of this build. .ci/headers runs check.sh under clang as well.
add_test(NAME core_headers_c COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_C_COMPILER} c c11 c17 c2x)

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
enable_language(CXX)
add_test(NAME core_headers_cxx COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_CXX_COMPILER} c++ c++17 c++20)

foreach(name usage exceptions records scratch)
  add_executable(core_${name}_cxx ${name}.cpp)
  filch_compile_options(core_${name}_cxx)
  target_link_libraries(core_${name}_cxx PRIVATE ${core})
  add_test(NAME core_${name}_cxx COMMAND core_${name}_cxx)
  set_tests_properties(core_${name}_cxx PROPERTIES TIMEOUT 60)
endforeach()
target_sources(core_records_cxx PRIVATE namesake.cpp)
target_compile_options(core_records_cxx PRIVATE -O0) # Inlining would hide a clash between the two files.
