# no_observer.c is left out: in the library, observe/hooks.c takes its place.
filch_add_layer(scheduler
  broadcast.c
  default_runtime.c
  environment.c
  help_request.c
  identity.c
  locals.c
  members.c
  runtime.c
  scope.c
  search.c
  self.c
  sleep.c
  stand_in.c
  steal.c
  task.c
  worker.c)
