# cases/       What to run, on whom, and the targets: tables for the driver.
# kernels/     The measured work, written once and compiled for each contender.
# support/     Parts of kernels that are compiled once, and so are the same for all.
# contenders/  A directory for each runtime, holding the adapter that host/contender.h describes.
# host/        The rest of a contender's program.
# driver/      Runs those programs in turns, and reports.
#
# To add a case, add its kernel to a list here, and a row to a table in cases/.
# To add a peer, add its directory to the list here, and its entries to the cases.

set(task_kernels blocked_child.c busy_parent.c chain.c cold_start.c fib.c fib_on_demand.c flood.c nqueens.c tree_sum.c
                 uts.c)
set(loop_kernels idle.c skewed.c stream.c)
set(algorithm_kernels group.c sort.c)
set(pool_kernels ${CMAKE_CURRENT_SOURCE_DIR}/kernels/jobs.c)
set(contender_directories serial filch openmp onetbb pthreadpool filch-pool gthreadpool)

list(TRANSFORM task_kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/)
list(TRANSFORM loop_kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/)
list(TRANSFORM algorithm_kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/kernels/)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
include(Contenders.cmake)

add_library(perf-host STATIC host/kernel.c host/timing.c support/compare_keys.c support/saxpy.c support/stack_gauge.c
                             ${filch_SOURCE_DIR}/examples/uts_tree.c)
contender_options(perf-host)
target_compile_options(perf-host PRIVATE -fopenmp-simd)
target_link_libraries(perf-host PUBLIC PkgConfig::NETTLE Threads::Threads m)

add_executable(
  filch-perf
  cases/algorithms.c
  cases/case.c
  cases/loops.c
  cases/pools.c
  cases/scheduler.c
  cases/tasks.c
  driver/contest.c
  driver/csv.c
  driver/entry.c
  driver/instructions.c
  driver/main.c
  driver/options.c
  driver/process.c
  driver/statistics.c
  driver/table.c
  driver/verdict.c)
filch_compile_options(filch-perf)
# A row of a table leaves out the fields that it has no use for.
target_compile_options(filch-perf PRIVATE -Wno-missing-field-initializers)

foreach(directory IN LISTS contender_directories)
  add_subdirectory(contenders/${directory})
endforeach()
write_contender_table()
