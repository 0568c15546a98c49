find_package(PkgConfig REQUIRED)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)

add_library(filch_example_support STATIC support/command.c support/comparison.c support/lines.c)
filch_compile_options(filch_example_support)
target_link_libraries(filch_example_support PUBLIC filch::filch)

function(filch_example_program target directory name)
  cmake_parse_arguments(PARSE_ARGV 3 extra "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${name}.c ${extra_SOURCES})
  filch_compile_options(${target})
  target_link_libraries(${target} PRIVATE filch_example_support ${extra_LIBRARIES})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${directory})
endfunction()

# filch_example(NAME [SOURCES file...] [LIBRARIES library...]) builds NAME.c into bin/, where examples/run finds it.
# The tests also get a FILCH_SERIAL build of it, in serial/.
function(filch_example name)
  filch_example_program(example_${name} bin ${ARGV})
  if(FILCH_BUILD_TESTS)
    filch_example_program(serial_example_${name} serial ${ARGV})
    target_compile_definitions(serial_example_${name} PRIVATE FILCH_SERIAL)
  endif()
endfunction()

filch_example(checksum_tree LIBRARIES PkgConfig::NETTLE)
filch_example(crawler)
filch_example(fib)
filch_example(knapsack)
filch_example(mandelbrot LIBRARIES m)
filch_example(matmul)
filch_example(merge_sort)
filch_example(nested_wait)
filch_example(nqueens)
filch_example(rejection)
filch_example(sizing)
filch_example(sort_lines)
filch_example(sum)
filch_example(thumbnails)
filch_example(topology)
filch_example(uts SOURCES uts_tree.c LIBRARIES PkgConfig::NETTLE m)

add_subdirectory(clients)
