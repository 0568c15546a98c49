/* Even looking at a deque costs its owner a cache miss. So a thief whose steals do not pay looks less often, and leaves
 * fresh entries alone. */
#ifndef FILCH_SCHEDULER_CAUTION_H
#define FILCH_SCHEDULER_CAUTION_H

#include <stdint.h>

#include "runtime/scheduler/pace.h"

typedef struct filch_caution {
  int32_t delay_ns;            /* Added between sweeps. Zero while the thief is eager. */
  int32_t credit;              /* Losses that it will overlook: a good steal is often followed by a few scraps. */
  int32_t losses;              /* Since its last gain or sleep, up to FILCH_LOSSES_TO_NAP. */
  uint64_t watched_split_word; /* As it was when the thief last waited for an entry to ripen. */
} filch_caution;

static inline void filch_caution_note_gain(filch_caution *caution) {
  caution->delay_ns = 0;
  caution->credit = 3;
  caution->losses = 0;
}

static inline void filch_caution_note_loss(filch_caution *caution) {
  if (caution->losses < FILCH_LOSSES_TO_NAP) caution->losses++;
  if (caution->credit > 0) {
    caution->credit--;
    return;
  }
  const int32_t doubled = 2 * caution->delay_ns + FILCH_POLL_NS;
  caution->delay_ns = doubled < FILCH_MOST_CAUTION_NS ? doubled : FILCH_MOST_CAUTION_NS;
}

#endif
