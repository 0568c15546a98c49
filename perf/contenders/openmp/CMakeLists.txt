function(add_openmp_contender name compiler packages)
  execute_process(COMMAND ${${compiler}_compiler} -fopenmp -fsyntax-only -I${filch_SOURCE_DIR}
                          ${CMAKE_CURRENT_SOURCE_DIR}/adapter.c RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
  if(failure)
    add_missing_contender(${name} "${packages}")
    add_missing_contender(${name}-passive "${packages}")
    add_missing_contender(openmp-${compiler}-O2 "${packages}")
    add_missing_contender(openmp-${compiler}-O3 "${packages}")
    return()
  endif()
  # The runtime reads these as it loads. libomp does not take its threads' stack size from a limit as large as ours.
  add_contender(
    ${name}
    COMPILER ${compiler}
    SOURCES adapter.c ${task_kernels} ${loop_kernels} ${dependency_kernels}
    OPTIONS -fopenmp
    ENVIRONMENT OMP_PROC_BIND=spread OMP_PLACES=cores OMP_STACKSIZE=256M)
  add_contender_builds(openmp ${compiler} OPTIONS -fopenmp ENVIRONMENT OMP_PROC_BIND=spread OMP_PLACES=cores)
  # What the manuals advise when the cores are shared, or idle time matters.
  add_contender_variant(${name}-passive ${name} OMP_WAIT_POLICY=passive OMP_STACKSIZE=256M)
endfunction()

add_openmp_contender(libgomp gcc gcc)
add_openmp_contender(libomp clang "clang and libomp-dev")
