# The scheduler and the deque are compiled again, with their race points. No observer is linked, which shows that
# the scheduler stands without one.
get_target_property(deque_sources filch_deque SOURCES)
list(TRANSFORM deque_sources PREPEND ${filch_SOURCE_DIR}/deque/)
get_target_property(scheduler_sources filch_scheduler SOURCES)
list(TRANSFORM scheduler_sources PREPEND ${filch_SOURCE_DIR}/runtime/scheduler/)

filch_add_test(NAME wakeups
  SOURCES broadcast_test.c joiner_test.c race_points.c ${deque_sources} ${scheduler_sources}
    ${filch_SOURCE_DIR}/runtime/scheduler/no_observer.c ${filch_SOURCE_DIR}/runtime/observe/counters.c
  LIBRARIES filch_platform)
target_compile_definitions(wakeups_test PRIVATE FILCH_RACE_POINTS)
