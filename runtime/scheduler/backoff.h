/* Even looking at a deque costs its owner a cache miss. So a thief whose steals do not pay looks less often, and leaves
 * fresh entries alone. */
#ifndef FILCH_SCHEDULER_BACKOFF_H
#define FILCH_SCHEDULER_BACKOFF_H

#include <stdint.h>

#include "runtime/scheduler/tuning.h"

typedef struct filch_backoff {
  int32_t delay_ns;            /* Added between rounds. Zero while the thief is eager. */
  int32_t credit;              /* Losses that it will overlook: a good steal is often followed by a few scraps. */
  int32_t losses;              /* Since its last gain or sleep, up to FILCH_LOSSES_TO_NAP. */
  uint64_t watched_split_word; /* As it was when the thief last waited for an entry to ripen. */
} filch_backoff;

static inline void filch_backoff_note_gain(filch_backoff *backoff) {
  backoff->delay_ns = 0;
  backoff->credit = 3;
  backoff->losses = 0;
}

static inline void filch_backoff_note_loss(filch_backoff *backoff) {
  if (backoff->losses < FILCH_LOSSES_TO_NAP) backoff->losses++;
  if (backoff->credit > 0) {
    backoff->credit--;
    return;
  }
  const int32_t doubled = 2 * backoff->delay_ns + FILCH_POLL_NS;
  backoff->delay_ns = doubled < FILCH_MOST_BACKOFF_NS ? doubled : FILCH_MOST_BACKOFF_NS;
}

#endif
