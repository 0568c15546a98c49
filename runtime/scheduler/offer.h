/* For clients whose work outlives whoever queued it, and so cannot sit in a deque.
 *
 * The client keeps the work in a queue of its own, and keeps an offer posted while there is any. An idle worker, or a
 * joiner that is waiting for the offer's opener, takes the offer down and calls `help`. That should post it again if it
 * finds work, and return when it finds none. */
#ifndef FILCH_SCHEDULER_OFFER_H
#define FILCH_SCHEDULER_OFFER_H

#include "runtime/scheduler/board.h"

/* The work belongs to the calling thread's current scope, which should last until the offer is joined. */
void filch_offer_open(filch_offer *offer, void (*help)(filch_offer *offer));

void filch_offer_post_slowly(filch_offer *offer);

/* From any thread, after queueing work under a lock that `help` takes too, or by a sequentially consistent write. Then
 * either a helper that took the offer sees the work, or this sees that the offer is down. */
static inline void filch_offer_post(filch_offer *offer) {
  if (!filch_offer_is_posted(offer)) filch_offer_post_slowly(offer);
}

/* Calls `help`, and helps the other helpers, until the offer is down and they have all returned. */
void filch_offer_join(filch_offer *offer);

#endif
