filch_add_test(NAME groups
  SOURCES
    backlog_test.c
    cancel_test.c
    dependencies_test.c
    enclosing_test.c
    group_deque_test.c
    inherit_test.c
    memory_test.c
    participants_test.c
    serial_test.c
    tasks_test.c
    threads_test.c
  LIBRARIES filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms filch_groups m)
target_link_options(groups_test PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc,--wrap=free)
