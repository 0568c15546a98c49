filch_add_layer(observe counters.c)
