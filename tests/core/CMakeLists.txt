# No client is linked, which shows that the core stands without them.
set(core filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe)

filch_add_test(NAME core
  SOURCES
    config_test.c
    context_test.c
    counters_test.c
    environment_test.c
    identity_test.c
    join_rule_test.c
    recursion_test.c
    runtime_test.c
    serial_test.c
    signature_test.c
    sleep_test.c
    stealable_test.c
    sync_order_test.c
    worker_thread_test.c
  LIBRARIES ${core})

add_subdirectory(headers)
