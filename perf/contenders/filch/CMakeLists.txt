add_contender(filch VERSION ${filch_VERSION} SOURCES adapter.c ${task_kernels} ${loop_kernels} ${algorithm_kernels}
              LIBRARIES filch::filch)
