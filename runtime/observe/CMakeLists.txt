filch_add_layer(observe
  activity.c
  counters.c
  json.c
  ledger.c
  marked_task.c
  profile.c
  recording.c
  strand.c
  threshold.c
  trace.c)
if(FILCH_CHECKED)
  target_sources(filch_observe PRIVATE check_debts.c check_futures.c)
endif()
