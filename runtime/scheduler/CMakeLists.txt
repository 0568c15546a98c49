# no_observer.c is left out: in the library, observe/hooks.c takes its place.
filch_add_layer(scheduler
  broadcast.c
  help_request.c
  locals.c
  members.c
  scope.c
  search.c
  self.c
  sleep.c
  stand_in.c
  steal.c
  task.c)
