add_contender(serial SOURCES adapter.c ${task_kernels} ${loop_kernels} ${algorithm_kernels})

add_contender(real-calls SOURCES adapter.c ${task_kernels})
target_compile_definitions(contender-real-calls PRIVATE REAL_CALLS)
