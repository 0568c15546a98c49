# The scheduler and the deque are compiled again, with their race points.
get_target_property(deque_sources filch_deque SOURCES)
list(TRANSFORM deque_sources PREPEND ${filch_SOURCE_DIR}/deque/)
get_target_property(scheduler_sources filch_scheduler SOURCES)
list(TRANSFORM scheduler_sources PREPEND ${filch_SOURCE_DIR}/runtime/scheduler/)

filch_add_test(NAME wakeups
  SOURCES joiner_test.c ${deque_sources} ${scheduler_sources}
  LIBRARIES filch_platform filch_observe)
target_compile_definitions(wakeups_test PRIVATE FILCH_RACE_POINTS)
