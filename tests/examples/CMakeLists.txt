set(bin ${filch_BINARY_DIR}/examples/bin)
set(serial ${filch_BINARY_DIR}/examples/serial)

function(add_example_test name)
  add_test(NAME examples.${name} COMMAND ${ARGN})
  set_tests_properties(examples.${name} PROPERTIES LABELS examples TIMEOUT 300)
endfunction()

# expect(NAME STATUS PATTERN COMMAND...)
function(expect name)
  add_example_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/expect ${ARGN})
endfunction()

# expect_result(NAME RESULT EXAMPLE ARG...) runs on four workers, and as a FILCH_SERIAL build, which must not steal.
function(expect_result name result example)
  expect(${name} 0 " ${result} .* ms " env FILCH_WORKERS=4 ${bin}/${example} ${ARGN})
  expect(${name}.serial 0 " ${result} .* ms .*x +0$" env FILCH_WORKERS=4 ${serial}/${example} ${ARGN})
endfunction()

expect_result(sum 2000001000000 sum)
expect_result(sum.empty 0 sum 0)
expect_result(sum.finest 5000050000 sum 100000 1)
expect_result(fib 102334155 fib)
expect_result(fib.no_threshold 832040 fib 30 0)
expect_result(nqueens 14200 nqueens 12)
expect_result(nqueens.unsolvable 0 nqueens 3)
expect_result(matmul.two_by_two 29 matmul 2)
expect_result(matmul 2174345 matmul 301)
expect_result(uts.T1 4130071 uts T1)
expect_result(uts.T3 4112897 uts T3)
add_example_test(sort_lines ${CMAKE_CURRENT_SOURCE_DIR}/sort_lines_matches_sort ${bin}/sort_lines)
add_example_test(sort_lines.serial ${CMAKE_CURRENT_SOURCE_DIR}/sort_lines_matches_sort ${serial}/sort_lines)
expect(tour 0 "worker.*speed-up.*sum.*fib.*nqueens.*matmul.*sort_lines +500000 .*uts T1.*uts T3"
       ${filch_SOURCE_DIR}/examples/tour ${bin})

# Only an optimised build has frames small enough, and is quick enough.
if(CMAKE_BUILD_TYPE MATCHES "Rel" AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  expect(uts.T3L_on_an_8_MiB_stack 0 " 111345631 " sh -c [[ulimit -s 8192 && exec "$0" T3L]] ${bin}/uts)
endif()

add_executable(disagreeing_example disagreeing.c)
filch_compile_options(disagreeing_example)
target_link_libraries(disagreeing_example PRIVATE filch_example_support)
expect(bad.mismatch 1 "parallel result is 2, but the serial result is 1" $<TARGET_FILE:disagreeing_example>)

expect(bad.word 2 "N must be a whole number from 0 to 93, not 'ten'" ${bin}/fib ten)
expect(bad.suffix 2 "not '10k'" ${bin}/sum 10k)
expect(bad.negative 2 "not '-1'" ${bin}/matmul -1)
expect(bad.too_small 2 "THRESHOLD must be a whole number from 1 " ${bin}/sum 10 0)
expect(bad.too_large 2 "from 1 to 27, not '28'" ${bin}/nqueens 28)
expect(bad.overflow 2 "N must be" ${bin}/fib 18446744073709551617)
expect(bad.extra_argument 2 "usage: nqueens .N.$" ${bin}/nqueens 8 8)
expect(bad.tree 2 "usage: uts .T1.T3.T3L.$" ${bin}/uts T2)
expect(bad.no_file 2 "usage: sort_lines FILE" ${bin}/sort_lines)
expect(bad.missing_file 1 "absent.txt: No such file" ${bin}/sort_lines absent.txt)
expect(bad.directory 1 "Is a directory" ${bin}/sort_lines ${CMAKE_CURRENT_SOURCE_DIR})
# Permissions do not stop root, but nobody can read a process's memory at address 0.
expect(bad.unreadable_file 1 "/proc/self/mem: " ${bin}/sort_lines /proc/self/mem)

set(to_full_disk sh -c [[exec "$0" "$@" >/dev/full]])
expect(bad.full_disk.table 1 "cannot write.*No space" ${to_full_disk} ${bin}/fib 10)
expect(bad.full_disk.text 1 "cannot write.*No space" ${to_full_disk} ${bin}/sort_lines ${bin}/sort_lines)

expect(bad.unknown_name 2 "no example named 'fob'.*fib.*sort_lines" ${filch_SOURCE_DIR}/examples/launch ${bin} fob)
expect(launch 0 " 55 " ${filch_SOURCE_DIR}/examples/launch ${bin} fib 10)
