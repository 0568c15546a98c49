add_contender(serial SOURCES adapter.c ${task_kernels} ${loop_kernels} ${dependency_kernels} ${algorithm_kernels}
                             ${kernel_directory}/search.c ${kernel_directory}/histogram.c)
add_contender(real-calls SOURCES adapter.c ${spawn_kernels} ${kernel_directory}/chain.c OPTIONS -DREAL_CALLS)
add_contender(real-calls-clang COMPILER clang SOURCES adapter.c ${spawn_kernels} OPTIONS -DREAL_CALLS)
add_contender_builds(serial gcc)
add_contender_builds(serial clang)
