# The lower layers are compiled again, with their race points. No observer is linked, which shows that they stand
# without one.
filch_library_variant(wakeups_layers FILCH_RACE_POINTS deque scheduler lifecycle)
filch_add_test(NAME wakeups
  SOURCES broadcast_test.c ended_wait_test.c joiner_test.c park_test.c race_points.c
    ${filch_SOURCE_DIR}/runtime/scheduler/no_observer.c ${filch_SOURCE_DIR}/runtime/observe/counters.c
  LIBRARIES wakeups_layers filch_platform)
