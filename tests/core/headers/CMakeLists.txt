# These use the compilers of this build. .ci/headers runs check.sh under clang as well.
add_test(NAME core_headers_c COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${CMAKE_C_COMPILER} c c11 c17 c2x)

# The inline assembly must mean the same in both of the assembler's dialects, whose operands are in opposite orders.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  foreach(dialect att intel)
    add_executable(core_compare_${dialect} compare.c)
    filch_compile_options(core_compare_${dialect})
    target_compile_options(core_compare_${dialect} PRIVATE -masm=${dialect})
    target_link_libraries(core_compare_${dialect} PRIVATE ${core})
    add_test(NAME core_compare_${dialect} COMMAND core_compare_${dialect})
  endforeach()
endif()

if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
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
