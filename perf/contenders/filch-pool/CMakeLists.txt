add_contender(filch-pool VERSION ${filch_VERSION} SOURCES adapter.c ${pool_kernels} LIBRARIES filch::filch)
