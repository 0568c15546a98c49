#ifndef FILCH_OBSERVE_THRESHOLD_H
#define FILCH_OBSERVE_THRESHOLD_H

#include <stddef.h>

typedef struct filch_named_threshold {
  struct filch_named_threshold *next;
  size_t default_value, value;
  char name[];
} filch_named_threshold;

/* Newest first. They do not change, and last until the library is unloaded. */
const filch_named_threshold *filch_declared_thresholds(void);

/* At exit: warns of overrides that the program never declared, and frees everything. */
void filch_thresholds_unload(void);

void filch_thresholds_after_fork(void);

#endif
