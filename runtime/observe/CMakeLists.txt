filch_add_layer(observe counters.c)
if(FILCH_CHECKED)
  target_sources(filch_observe PRIVATE check_debts.c check_futures.c)
endif()
