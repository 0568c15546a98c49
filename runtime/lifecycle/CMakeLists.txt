filch_add_layer(lifecycle
  callers.c
  default_runtime.c
  environment.c
  first_spawn.c
  identity.c
  runtime.c
  worker.c)
