# cases/       What to run, on whom, and the targets: tables for the driver.
# kernels/     The measured work, written once and compiled for each contender.
# support/     Parts of kernels that are compiled once, and so are the same for all.
# contenders/  A directory for each runtime, holding the adapter that host/contender.h describes.
# host/        The rest of a contender's program.
# driver/      Runs those programs in turns, and reports.
# simulator/   Runs the library on virtual cores, for perf/simulate.
#
# To add a case, add its kernel to a list here, and a row to a table in cases/.
# To add a peer, add its directory to the list here, and its entries to the cases.

set(spawn_kernels fib.c fib_on_demand.c tree_sum.c)
set(task_kernels ${spawn_kernels} blocked_child.c busy_parent.c chain.c cold_start.c flood.c matmul.c merge_sort.c
                 nary_tree.c nqueens.c skynet.c task_size.c uts.c wake_up.c)
set(loop_kernels even_loop.c idle.c skewed.c stencil.c stream.c)
set(algorithm_kernels group.c sort.c)
set(numeric_kernels conjugate_gradient.c histogram.c nested_sums.c vectors.c)
set(pipeline_kernels pipeline.c)
set(dependency_kernels dependencies.c)
set(pool_kernels jobs.c)
set(contender_directories serial filch openmp onetbb pthreadpool filch-pool gthreadpool compressors)

set(kernel_directory ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
foreach(kind spawn task loop algorithm dependency pipeline numeric pool)
  list(TRANSFORM ${kind}_kernels PREPEND ${kernel_directory}/)
endforeach()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
include(Contenders.cmake)

add_library(
  perf-host STATIC
  host/kernel.c
  host/timing.c
  support/busy_work.c
  support/compare_keys.c
  support/matrix.c
  support/merge.c
  support/nary_tree.c
  support/process_status.c
  support/queens.c
  support/saxpy.c
  support/serial_leaves.c
  support/stack_gauge.c
  support/stencil.c
  ${filch_SOURCE_DIR}/examples/cholesky_tiles.c
  ${filch_SOURCE_DIR}/examples/uts_tree.c)
# gcc does not vectorise the tiles' loops at -O2.
set_source_files_properties(${filch_SOURCE_DIR}/examples/cholesky_tiles.c PROPERTIES COMPILE_OPTIONS -O3)
contender_options(perf-host)
target_compile_options(perf-host PRIVATE -fopenmp-simd)
target_link_libraries(perf-host PUBLIC PkgConfig::NETTLE Threads::Threads m)

add_executable(
  filch-perf
  cases/algorithms.c
  cases/case.c
  cases/dependencies.c
  cases/loops.c
  cases/pipelines.c
  cases/pools.c
  cases/profiles.c
  cases/scaling.c
  cases/scheduler.c
  cases/tasks.c
  cases/typed_loops.c
  driver/contest.c
  driver/csv.c
  driver/efficiency.c
  driver/entry.c
  driver/instructions.c
  driver/main.c
  driver/options.c
  driver/plot.c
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

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_subdirectory(simulator)
endif()
