add_contender(filch-pool VERSION ${filch_VERSION}
  SOURCES adapter.c sleepers.c switches.c ${pool_kernels}
  LIBRARIES filch::fiber)
