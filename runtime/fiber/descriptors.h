/* Fibers that wait for descriptors.
 *
 * The poller watches each descriptor once, for all its waiters, and reports it once. An event notifies one waiter. When
 * that waiter leaves, it has the descriptor watched again, so the next waiter is notified only if it is still ready. */
#ifndef FILCH_FIBER_DESCRIPTORS_H
#define FILCH_FIBER_DESCRIPTORS_H

#include "runtime/platform/poller.h"
#include "runtime/pool/wait_queue.h"

enum { FILCH_DESCRIPTOR_BUCKETS = 1024 };

/* A hash table by descriptor. All zero is empty. */
typedef struct filch_descriptors {
  struct filch_descriptor_bucket {
    filch_lock lock;
    struct filch_interest *interests;
  } buckets[FILCH_DESCRIPTOR_BUCKETS];
} filch_descriptors;

/* For a fiber. FILCH_OK means that the descriptor may be ready. */
filch_status filch_descriptors_wait(filch_descriptors *table, const filch_poller *poller, int descriptor, short events,
                                    filch_deadline deadline);

/* For the thread that waits in the poller. */
void filch_descriptors_notify(filch_descriptors *table, const filch_poller *poller, filch_poller_event event);

#endif
