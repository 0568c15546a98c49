filch_add_test(NAME algorithms
  SOURCES
    accumulate_test.c
    chunks_test.c
    loop_kinds.c
    matrix_test.c
    reduce_test.c
    repeated_test.c
    scan_test.c
    serial_test.c
    short_of_memory_test.c
    skew_test.c
    try_test.c
  LIBRARIES filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms m)
target_link_options(algorithms_test PRIVATE -Wl,--wrap=aligned_alloc,--wrap=filch_broadcast_run,--wrap=filch_placement_create)
