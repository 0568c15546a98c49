filch_add_test(NAME sort
  SOURCES bad_input_test.c order_test.c records.c serial_test.c sharing_test.c
  LIBRARIES filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms m)
target_link_options(sort_test PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc)
