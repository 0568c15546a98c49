#include "runtime/scheduler/broadcast.h"

#include <stdlib.h>
#include <string.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/scheduler/sleep.h"

enum {
  TREE_ARITY = 4,
  ARRIVAL_BITS = 3 /* The low bits of a node count its arrivals, and the others add up their costs. */
};

static uint32_t shares_of(uint64_t ticket) { return ticket % FILCH_TICKET_STEP; }

filch_broadcast *filch_broadcast_create(uint32_t workers) {
  const size_t size = sizeof(filch_broadcast) + workers * sizeof(filch_share_slot);
  filch_broadcast *const broadcast = aligned_alloc(alignof(filch_broadcast), size);
  return broadcast != NULL ? memset(broadcast, 0, size) : NULL;
}

/* ---- Claiming ----
 *
 * A broadcast ends only after all its shares are claimed. So a successful claim proves that the broadcast has been
 * running since its ticket was read, as a successful steal does of a deque's entry. */

/* Acquires the sender's writes, and is a sleeper's look for work. */
static uint64_t ticket_of(const filch_broadcast *broadcast) {
  return atomic_load_explicit(&broadcast->ticket, memory_order_seq_cst);
}

static bool has_ended(const filch_broadcast *broadcast, uint64_t ticket) {
  return atomic_load_explicit(&broadcast->finished, memory_order_relaxed) >= ticket;
}

static bool claim(filch_round *round, uint64_t ticket, uint32_t share) {
  filch_broadcast *const broadcast = round->thief->runtime->broadcast;
  _Atomic uint64_t *const claimed = &broadcast->slots[share].claimed;
  uint64_t last = atomic_load_explicit(claimed, memory_order_relaxed);
  FILCH_RACE_POINT("broadcast: about to claim");
  if (last >= ticket ||
      !atomic_compare_exchange_strong_explicit(claimed, &last, ticket, memory_order_relaxed, memory_order_relaxed)) {
    return false;
  }
  const filch_origin origin = {broadcast->scope, broadcast, broadcast->sender, broadcast->inherited};
  *round->work = (filch_stolen_work){.share = share, .origin = origin};
  return true;
}

bool filch_broadcast_claim_own(filch_round *round) {
  filch_member *const self = round->thief;
  const filch_broadcast *const broadcast = self->runtime->broadcast;
  const uint64_t ticket = self->seen_ticket = ticket_of(broadcast);
  if (!filch_broadcast_is_admitted(broadcast, round->wait)) return false;
  if (self->worker_index < shares_of(ticket))
    return !filch_wait_is_over(round->wait) && claim(round, ticket, self->worker_index);
  round->is_left_out = true;
  round->saw_work = !has_ended(broadcast, ticket);
  return false;
}

/* The highest unclaimed share, since the lowest workers are woken first. Negative if there is none. */
static int32_t find_unclaimed(filch_broadcast *broadcast, uint64_t ticket) {
  if (has_ended(broadcast, ticket)) return -1;
  const uint64_t scanned = atomic_load_explicit(&broadcast->scanned, memory_order_relaxed);
  const uint32_t known = shares_of(scanned / FILCH_TICKET_STEP == ticket / FILCH_TICKET_STEP ? scanned : ticket);
  uint32_t end = known;
  for (; end > 0 && atomic_load_explicit(&broadcast->slots[end - 1].claimed, memory_order_relaxed) >= ticket; end--) {
    if (has_ended(broadcast, ticket)) return -1; /* Each step is a cache miss. */
  }
  if (end != known) atomic_store_explicit(&broadcast->scanned, ticket - shares_of(ticket) + end, memory_order_relaxed);
  return (int32_t)end - 1;
}

bool filch_broadcast_claim_any(filch_round *round) {
  filch_broadcast *const broadcast = round->thief->runtime->broadcast;
  const uint64_t ticket = round->thief->seen_ticket;
  if (!filch_broadcast_is_admitted(broadcast, round->wait)) return false;
  for (int32_t share = find_unclaimed(broadcast, ticket); share >= 0; share = find_unclaimed(broadcast, ticket)) {
    if (filch_wait_is_over(round->wait)) break;
    if (claim(round, ticket, (uint32_t)share)) return true;
  }
  return false;
}

bool filch_broadcast_has_unclaimed(filch_broadcast *broadcast, const filch_wait *wait) {
  return filch_broadcast_is_admitted(broadcast, wait) && find_unclaimed(broadcast, ticket_of(broadcast)) >= 0;
}

/* ---- Finishing ---- */

/* One counter for all would pass through every core in turn. So the shares meet in fours, and the last of each four to
 * arrive goes on to the next level. A node is kept in the slot of its second child's first share. */
bool filch_broadcast_finish(filch_broadcast *broadcast, uint32_t share, uint64_t cost) {
  const uint64_t ticket = atomic_load_explicit(&broadcast->ticket, memory_order_relaxed);
  const uint32_t shares = shares_of(ticket);
  for (uint32_t stride = 1; stride < shares; stride *= TREE_ARITY) {
    const uint32_t first = share - share % (stride * TREE_ARITY);
    const uint32_t later_children = (shares - 1 - first) / stride;
    if (later_children == 0) continue;
    _Atomic uint64_t *const arrivals = &broadcast->slots[first + stride].arrivals;
    /* Passes each share's results on to the last to arrive. */
    const uint64_t before = atomic_fetch_add_explicit(arrivals, cost << ARRIVAL_BITS | 1, memory_order_acq_rel);
    const uint64_t earlier = before % (1U << ARRIVAL_BITS);
    FILCH_ASSERT(earlier <= later_children && earlier < TREE_ARITY);
    if (earlier < later_children && earlier < TREE_ARITY - 1) return false;
    atomic_store_explicit(arrivals, 0, memory_order_relaxed);
    cost += before >> ARRIVAL_BITS;
  }
  broadcast->cost = cost;
  atomic_store_explicit(&broadcast->finished, ticket, memory_order_seq_cst); /* Ends the sender's wait. */
  return true;
}

/* ---- Sending ---- */

typedef struct sent {
  const filch_broadcast *broadcast;
  uint64_t ticket;
} sent;

static bool is_finished(const void *condition) {
  const sent *const own = condition;
  return atomic_load_explicit(&own->broadcast->finished, memory_order_seq_cst) == own->ticket;
}

/* Work inside a task has siblings, which keep the workers busy. Ruling it out also means that no joiner but the sender
 * waits for a broadcast. */
static bool is_outermost(const filch_member *self) {
  enum { MOST_CONTEXTS = 16 };
  const filch_scope *scope = filch_own_scope(self);
  if (scope->level > MOST_CONTEXTS || filch_deque_size(&self->deque) != 0) return false;
  while (scope != NULL && atomic_load_explicit(&scope->subject, memory_order_relaxed) == NULL) scope = scope->outer;
  return scope == NULL;
}

bool filch_broadcast_run(filch_member *self, uint32_t shares, filch_share_function function, void *argument,
                         uint64_t *cost) {
  filch_broadcast *const broadcast = self->runtime->broadcast;
  FILCH_ASSERT(shares >= 2 && shares <= self->runtime->worker_count);
  if (self->worker_index >= shares || !is_outermost(self) || !filch_scope_reserve(self) ||
      atomic_exchange_explicit(&broadcast->is_in_use, true, memory_order_acquire)) { /* Pairs with the store below. */
    return false;
  }
  const uint64_t last = atomic_load_explicit(&broadcast->ticket, memory_order_relaxed);
  const sent own = {broadcast, last - shares_of(last) + FILCH_TICKET_STEP + shares};
  broadcast->scope = filch_own_scope(self);
  broadcast->sender = self;
  broadcast->inherited = filch_inherited_get();
  broadcast->function = function;
  broadcast->argument = argument;
  FILCH_TSAN_RELEASE(&broadcast->ticket);
  atomic_store_explicit(&broadcast->ticket, own.ticket, memory_order_seq_cst); /* Pairs with ticket_of. */
  filch_notify(self->runtime, NULL);

  (void)filch_work_until(self, &(filch_wait){.is_over = is_finished,
                                             .condition = &own,
                                             .subject = broadcast,
                                             .subject_depth = filch_scope_depth(filch_own_scope(self))});
  FILCH_TSAN_ACQUIRE(&broadcast->finished);
  *cost = broadcast->cost;
  atomic_store_explicit(&broadcast->is_in_use, false, memory_order_release);
  return true;
}
