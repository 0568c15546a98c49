filch_add_layer(observe
  activity.c
  counters.c
  hooks.c
  json.c
  thread_profile.c
  marked_task.c
  outline.c
  profile.c
  recording.c
  strand.c
  threshold.c
  trace.c)
if(FILCH_CHECKED)
  target_sources(filch_observe PRIVATE check_unsynced.c check_futures.c)
endif()
