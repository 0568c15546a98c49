/* A broadcast hands one share of some work to each of several workers at once. Loops use it.
 *
 * Stealing spreads work in as many steps as it takes to halve it, and to other cores each time. A broadcast takes one
 * write, which every spinning worker sees, and share i goes to the worker with index i on every call. A share is only
 * reserved for that worker: if the worker is busy, asleep or off its CPU, any thief may claim the share. */
#ifndef FILCH_SCHEDULER_BROADCAST_H
#define FILCH_SCHEDULER_BROADCAST_H

#include "runtime/scheduler/steal.h"

/* Runs one share, and returns what it cost, in any unit. The sender is told the sum. */
typedef uint64_t (*filch_share_function)(void *argument, uint32_t share);

/* Claims and counters, each on a cache line of its own. */
typedef struct filch_share_slot {
  alignas(FILCH_CACHE_LINE) _Atomic uint64_t claimed;  /* The last broadcast whose share of this number was claimed. */
  alignas(FILCH_CACHE_LINE) _Atomic uint64_t arrivals; /* A node of the tree that counts finished shares. */
} filch_share_slot;

enum { FILCH_TICKET_STEP = 2 * FILCH_MAX_WORKERS /* Above any share count. */ };

/* A runtime has one. A broadcast's ticket is its serial number * FILCH_TICKET_STEP + its share count. */
typedef struct filch_broadcast {
  alignas(FILCH_CACHE_LINE) _Atomic uint64_t ticket; /* The sender writes this line, and the ticket last. */
  filch_scope *scope;
  filch_member *sender;
  filch_inherited inherited;
  filch_share_function function;
  void *argument;

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t finished; /* The ticket, once all its shares have ended. */
  uint64_t cost;

  alignas(FILCH_CACHE_LINE) _Atomic uint64_t scanned; /* The ticket minus n, if the n highest shares are claimed. */
  alignas(FILCH_CACHE_LINE) _Atomic bool is_in_use;
  filch_share_slot slots[]; /* One for each worker. */
} filch_broadcast;

/* Null if there is no memory. Release it with free(). */
filch_broadcast *filch_broadcast_create(uint32_t workers);

/* Calls the function once for each share, from 2 up to the runtime's worker count, and waits as a joiner. Returns
 * false at once if stealing would serve better: another broadcast is running, or the caller is inside a task. */
bool filch_broadcast_run(filch_member *self, uint32_t shares, filch_share_function function, void *argument,
                         uint64_t *cost);

/* ---- For the search loop ---- */

/* Whether a broadcast has been sent since the member last called filch_broadcast_claim_own(). */
static inline bool filch_broadcast_is_new(const filch_member *self) {
  return atomic_load_explicit(&self->runtime->broadcast->ticket, memory_order_relaxed) != self->seen_ticket;
}

/* No joiner but the sender waits for a broadcast. */
static inline bool filch_broadcast_is_admitted(const filch_broadcast *broadcast, const filch_wait *wait) {
  return wait->subject == NULL || wait->subject == broadcast;
}

/* Whether a new broadcast has a share for the member. Only then may it cut the member's search short, or else a stream
 * of small loops would keep all the other workers from stealing. */
static inline bool filch_broadcast_has_new_share(const filch_member *self, const filch_wait *wait) {
  const filch_broadcast *const broadcast = self->runtime->broadcast;
  if (!filch_broadcast_is_admitted(broadcast, wait)) return false;
  const uint64_t ticket = atomic_load_explicit(&broadcast->ticket, memory_order_relaxed);
  return ticket != self->seen_ticket && self->worker_index < ticket % FILCH_TICKET_STEP;
}

/* These two are only hints. */
static inline bool filch_broadcast_is_in_use(const filch_broadcast *broadcast) {
  return atomic_load_explicit(&broadcast->is_in_use, memory_order_relaxed);
}
static inline bool filch_broadcast_is_running_on(const filch_member *member) {
  return atomic_load_explicit(&filch_scope_of(member)->subject, memory_order_relaxed) == member->runtime->broadcast;
}

/* These take a share that the round's wait admits: the thief's own, and any that is unclaimed. */
bool filch_broadcast_claim_own(filch_round *round);
bool filch_broadcast_claim_any(filch_round *round);

/* For a sleeper's last look. */
bool filch_broadcast_has_unclaimed(filch_broadcast *broadcast, const filch_wait *wait);

/* Counts a share as ended. Returns whether it was the last, and so ended the sender's wait. */
bool filch_broadcast_finish(filch_broadcast *broadcast, uint32_t share, uint64_t cost);

#endif
