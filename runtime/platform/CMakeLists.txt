find_package(PkgConfig REQUIRED)
set(FILCH_OLDEST_HWLOC 2.5 CACHE INTERNAL "")
pkg_check_modules(FILCH_HWLOC REQUIRED IMPORTED_TARGET GLOBAL hwloc>=${FILCH_OLDEST_HWLOC})
find_package(Threads REQUIRED)

add_library(filch_platform OBJECT
  affinity.c
  cgroup.c
  clock.c
  context_switch.c
  cpu.c
  deadline.c
  describe.c
  exit.c
  futex.c
  heavy_fence.c
  host.c
  initial_cpus.c
  lock.c
  memory.c
  module.c
  openmp.c
  placement.c
  poller.c
  process.c
  process_mask.c
  scheduling.c
  program.c
  seating.c
  pin_targets.c
  spinlock.c
  stack.c
  stack_slab.c
  starter.c
  symbols.c
  thread.c
  thread_load.c
  thread_memory.c
  topology.c)
filch_library_options(filch_platform)
target_link_libraries(filch_platform PUBLIC PkgConfig::FILCH_HWLOC Threads::Threads ${CMAKE_DL_LIBS})

# Elsewhere the floating-point mode goes through <fenv.h>.
if(CMAKE_SIZEOF_VOID_P EQUAL 4 OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  target_link_libraries(filch_platform PUBLIC m)
endif()
