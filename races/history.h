/* Finds the parallel work that an earlier strand was part of. */
#ifndef FILCH_RACES_HISTORY_H
#define FILCH_RACES_HISTORY_H

#include "races/checker.h"

/* Null if no span holds the strand. */
span *filch_race_span_of(const span_list *list, strand past);

void filch_race_add_span(span_list *list, span added);

/* The work that keeps a strand from being ordered before the running one. */
typedef struct provenance {
  const fork_site *site; /* Null if the strand is in a branch that is still running. */
  const loop *loop;
  const branch *branch; /* The innermost running one that had begun by then. */
  uint64_t unit;        /* Strands with the same unit will be waited for together. 0 is like no other. */
} provenance;

provenance filch_race_provenance_of(const checker *self, strand past);

#endif
