find_package(OpenMP COMPONENTS C)
if(NOT OpenMP_C_FOUND)
  add_missing_contender(openmp libomp-dev)
  return()
endif()

# The runtime reads these as it loads. libomp does not take its threads' stack size from a limit as large as ours.
list(GET OpenMP_C_LIB_NAMES 0 library)
add_contender(
  openmp
  VERSION lib${library}
  SOURCES adapter.c ${task_kernels} ${loop_kernels}
  LIBRARIES OpenMP::OpenMP_C
  ENVIRONMENT OMP_PROC_BIND=spread OMP_PLACES=cores OMP_STACKSIZE=256M)
