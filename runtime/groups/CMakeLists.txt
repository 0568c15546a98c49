filch_add_layer(groups
  group.c
  group_deque.c
  help.c
  instrumented_task.c
  participants.c
  pipeline.c)
