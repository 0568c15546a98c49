filch_add_layer(algorithms
  loop.c
  reduce.c
  scan.c
  split.c)
