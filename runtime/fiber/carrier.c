/* A fiber stays on one carrier, so that the addresses of its thread-locals stay valid. Carriers run no plain jobs and
 * steal no tasks, except in a fiber's own calls, so only a fiber can hold a thread that fibers need. To run its ready
 * fibers, a carrier borrows any of the pool's places. While it has one, it also starts the fibers that reach the head
 * of the queue. */
#include "runtime/fiber/carrier.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/fiber/assignment.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/fiber_cache.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/workers.h"
#include "runtime/scheduler/tuning.h"

/* ---- The inbox ---- */

/* Marks for an empty inbox. IDLE: the carrier has no place, and whoever replaces the mark must request one. POLLING:
 * the carrier has a place and spins on its inbox, so the next fiber will run at once. A busy carrier has no mark. */
static filch_fiber marks[2];
#define IDLE (&marks[0])
#define POLLING (&marks[1])

static bool is_mark(const filch_fiber *inbox) { return inbox == IDLE || inbox == POLLING; }

static filch_fiber *inbox_of(const filch_carrier *carrier) {
  return atomic_load_explicit(&carrier->inbox, memory_order_seq_cst); /* A holder sees a post, or its poster sees it. */
}

void filch_carrier_init_inbox(filch_carrier *carrier) { atomic_init(&carrier->inbox, IDLE); }

static filch_loan own_loan(const filch_fiber *fiber) {
  return atomic_load_explicit(&fiber->loan, memory_order_seq_cst); /* Pairs with filch_carrier_offer_loan(). */
}

bool filch_carrier_has_loan(const filch_fiber *fiber) { return own_loan(fiber) != FILCH_NO_LOAN; }

static filch_loan loan_for(const filch_fiber *fiber) {
  const filch_loan own = own_loan(fiber);
  if (own != FILCH_NO_LOAN || atomic_load_explicit(&fiber->has_spawned, memory_order_relaxed)) return own;
  return atomic_load_explicit(&fiber->set->common_loan, memory_order_seq_cst); /* Pairs with its offer. */
}

void filch_carriers_claim(const filch_fiber_set *set, filch_loan loan) {
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    filch_loan_set_claim(set->pool, loan, &FILCH_ELEMENT_OF(link, filch_carrier)->borrower, true);
  }
}

/* Before the fiber is first ready or run. */
static void publish_carrier(filch_fiber *fiber) {
  if (atomic_load_explicit(&fiber->published_carrier, memory_order_relaxed) != NULL) return;
  atomic_store_explicit(&fiber->published_carrier, fiber->carrier, memory_order_seq_cst); /* Pairs with the same. */
}

/* Once the fiber is in the inbox or the ready list. */
static void claim_lent_place(filch_carrier *carrier, const filch_fiber *fiber) {
  const filch_loan loan = loan_for(fiber);
  if (loan != FILCH_NO_LOAN) filch_loan_set_claim(carrier->set->pool, loan, &carrier->borrower, true);
}

/* The fiber may be ready already, so this claims the place on its behalf. */
void filch_carrier_offer_loan(filch_fiber *fiber, filch_loan loan) {
  const filch_loan former = atomic_exchange_explicit(&fiber->loan, loan, memory_order_seq_cst);
  if (former == loan || loan == FILCH_NO_LOAN) return;
  filch_carrier *const carrier = filch_published_carrier(fiber);
  if (carrier == NULL) return;
  filch_loan_set_claim(carrier->set->pool, loan, &carrier->borrower, true);
  /* It may have to step forward in a wait queue; but not in a future's, which notifies every waiter. */
  if (former == FILCH_NO_LOAN && fiber->awaited == NULL) (void)filch_fiber_unpark(fiber);
}

/* Returns what the inbox held before. */
static const filch_fiber *post(filch_fiber *fiber) {
  filch_carrier *const carrier = fiber->carrier;
  publish_carrier(fiber);
  filch_fiber *before = inbox_of(carrier);
  do { /* Pairs with collecting, and precedes the looks at the loan and the holder. */
    fiber->next = is_mark(before) ? NULL : before;
  } while (!atomic_compare_exchange_weak_explicit(&carrier->inbox, &before, fiber, memory_order_seq_cst,
                                                  memory_order_relaxed));
  FILCH_RACE_POINT("carrier: fiber posted");
  claim_lent_place(carrier, fiber);
  filch_fiber *const holder = filch_carrier_holder(carrier);
  if (holder != NULL) (void)filch_fiber_unpark(holder);
  return before;
}

bool filch_carrier_make_ready(filch_fiber *fiber) {
  filch_carrier *const carrier = fiber->carrier;
  const filch_fiber *const before = post(fiber);
  return before == POLLING || (before == IDLE && filch_place_request(carrier->set->pool, &carrier->borrower));
}

void filch_carrier_post(filch_fiber *fiber) { (void)post(fiber); }

bool filch_carrier_is_idle(const filch_carrier *carrier) { return is_mark(inbox_of(carrier)); }

/* Moves the inbox to the ready list, and removes any mark. New fibers go first, since their turn in the queue has come.
 * But the fiber that ends the carrier's idleness stays ahead of them, since its waker was told that it would run. */
static void collect(filch_carrier *self) {
  if (inbox_of(self) == NULL) return;
  filch_fiber *fiber = atomic_exchange_explicit(&self->inbox, NULL, memory_order_acquire); /* Pairs with posting. */
  filch_link *last = self->ready.last;
  const bool was_idle = last == NULL;
  for (; fiber != NULL && !is_mark(fiber); fiber = fiber->next) {
    const bool goes_first = !fiber->has_begun || (was_idle && fiber->next == NULL);
    fiber->is_ready = true;
    filch_list_insert_after(&self->ready, goes_first ? NULL : last, &fiber->link);
    if (!fiber->has_begun && last == NULL) last = &fiber->link;
  }
}

static void take(filch_carrier *self, filch_fiber *fiber) {
  fiber->is_ready = false;
  filch_list_remove(&self->ready, &fiber->link);
}

/* False if a fiber has arrived. */
static bool set_mark(filch_carrier *self, filch_fiber *expected, filch_fiber *mark) {
  return atomic_compare_exchange_strong_explicit(&self->inbox, &expected, mark, memory_order_relaxed,
                                                 memory_order_relaxed);
}

void filch_carrier_requeue(filch_fiber *self) {
  filch_carrier *const carrier = self->carrier;
  collect(carrier);
  self->yielded_in_turn = carrier->turn_number;
  self->is_ready = true;
  filch_list_append(&carrier->ready, &self->link);
  claim_lent_place(carrier, self);
}

bool filch_carrier_take_if_ready(filch_carrier *self, filch_fiber *fiber) {
  collect(self);
  if (!fiber->is_ready) return false;
  take(self, fiber);
  return true;
}

static bool is_called_for(const filch_carrier *carrier) {
  const filch_pool *const pool = carrier->set->pool;
  return filch_pool_has_demand(pool) || filch_place_may_be_needed(&pool->places, carrier->place);
}

bool filch_carrier_has_other_work(const filch_carrier *carrier) {
  return !filch_list_is_empty(&carrier->ready) || inbox_of(carrier) != NULL || is_called_for(carrier);
}

/* ---- A turn: the time for which a carrier holds one place ---- */

static void note_running(filch_carrier *self, filch_fiber *fiber) {
  self->running = fiber;
  self->slice_end_ns = 0;
  self->turn_length -= self->turn_length > 0;
}

/* The place stays busy afterwards if a fiber has lent it. */
bool filch_carrier_run(filch_carrier *self, filch_fiber *fiber) {
  FILCH_ASSERT(fiber->carrier == self);
  publish_carrier(fiber);
  note_running(self, fiber);
  const bool was_busy = atomic_load_explicit(&self->place->runs_fiber, memory_order_relaxed);
  atomic_store_explicit(&self->place->runs_fiber, true, memory_order_release); /* Pairs with filch_places_has_idle(). */
  filch_fiber *const ended = filch_fiber_resume(fiber);
  atomic_store_explicit(&self->place->runs_fiber, was_busy, memory_order_relaxed);
  if (filch_pool_is_inherited(self->set->pool)) return false;
  if (ended == NULL) return true;
  atomic_fetch_sub_explicit(&self->fiber_count, 1, memory_order_relaxed);
  filch_fiber_cache_return(ended);
  return true;
}

static filch_fiber *first_ready(const filch_carrier *self) {
  return self->ready.first != NULL ? FILCH_ELEMENT_OF(self->ready.first, filch_fiber) : NULL;
}

filch_fiber *filch_carrier_take_any(filch_carrier *self) {
  filch_fiber *const queued = filch_assign_from_queue(self, filch_is_from_inside);
  if (queued != NULL) {
    publish_carrier(queued);
    filch_carrier_requeue(queued);
  }
  collect(self);
  filch_fiber *const next = first_ready(self);
  if (next != NULL) take(self, next);
  return next;
}

filch_fiber *filch_carrier_take_successor(filch_carrier *self) {
  if (filch_place_loans(self->place) > 0 || filch_carrier_holder(self) != NULL || is_called_for(self)) return NULL;
  collect(self);
  filch_fiber *const next = first_ready(self);
  if (next == NULL || !next->has_begun) return NULL;
  take(self, next);
  note_running(self, next);
  return next;
}

static void renew_turn(filch_carrier *self) {
  self->turn_length = FILCH_TURN_LENGTH;
  self->turn_end_ns = filch_clock_ns() + FILCH_TURN_NS;
}

/* A carrier that has fibers to run keeps its place for a while, so that a change of threads serves several. But a fiber
 * that has yielded does not run again before those who wait for the place. */
static bool must_give_way(filch_carrier *self, bool has_work) {
  if (!filch_place_may_be_needed(&self->set->pool->places, self->place)) return false;
  const filch_fiber *const next = first_ready(self);
  const bool is_turn_over = !has_work || self->turn_length == 0 ||
                            (next != NULL && next->yielded_in_turn == self->turn_number) ||
                            filch_clock_ns() >= self->turn_end_ns;
  if (!is_turn_over) return false;
  if (filch_place_is_needed(self->place)) return true;
  renew_turn(self);
  return false;
}

/* Spins until a fiber arrives, which is far cheaper than being woken for it. If `is_attentive`, it also stops when the
 * queue or the place is called for. False if neither has happened by `end_ns`. */
static bool poll_for_work(filch_carrier *self, int64_t end_ns, bool is_attentive) {
  if (self->borrower.is_hosted) return false; /* Its worker spins instead. */
  bool has_time = true;
  if (set_mark(self, NULL, POLLING)) {
    FILCH_RACE_POINT("carrier: polling");
    do {
      filch_cpu_relax();
      has_time = filch_clock_ns() < end_ns;
    } while (has_time && inbox_of(self) == POLLING && !(is_attentive && is_called_for(self)));
  }
  collect(self);
  return has_time || first_ready(self) != NULL;
}

/* When the carrier, which has just run out of fibers, should give its place back. */
static int64_t begin_idling(filch_carrier *self) {
  const filch_placement *const placement = &self->set->pool->runtime->placement;
  /* A fiber that waits for a job is often ready again at once, if another worker takes that job. */
  if (placement->workers > 1 && is_called_for(self)) {
    (void)poll_for_work(self, filch_clock_ns() + FILCH_GIVE_WAY_DELAY_NS, false);
  }
  return filch_clock_ns() + (placement->workers > placement->parallelism ? FILCH_CROWDED_SPIN_NS : FILCH_SPIN_NS);
}

/* Runs ready fibers and queued ones by turns, so neither kind's rate depends on how many there are of the other. False
 * in the child, if a fiber forked. */
static bool take_turn(filch_carrier *self) {
  int64_t idle_end_ns = 0;
  for (collect(self);;) {
    filch_fiber *const ready = first_ready(self);
    if (ready != NULL) take(self, ready);
    if (ready != NULL && !filch_carrier_run(self, ready)) return false;
    filch_fiber *const queued = filch_assign_from_queue(self, NULL);
    if (queued != NULL && !filch_carrier_run(self, queued)) return false;
    collect(self);
    if (queued != NULL) idle_end_ns = 0;
    const bool was_idle = queued == NULL && first_ready(self) == NULL;
    if (was_idle && (ready != NULL || idle_end_ns == 0)) idle_end_ns = begin_idling(self);
    /* Whoever posted a fiber to a polling carrier has notified no other waiter, so that fiber must run in this turn. */
    const bool is_promised = was_idle && first_ready(self) != NULL;
    const bool has_work = queued != NULL || first_ready(self) != NULL;
    if (!is_promised && (!filch_place_is_open(self->place) || must_give_way(self, has_work))) return true;
    if (!has_work && !poll_for_work(self, idle_end_ns, true)) return true;
  }
}

/* The first ready fiber on which the lender of the carrier's place depends, or null. */
static filch_fiber *first_awaited(filch_carrier *self) {
  collect(self);
  for (filch_link *link = self->ready.first; link != NULL; link = link->next) {
    filch_fiber *const fiber = FILCH_ELEMENT_OF(link, filch_fiber);
    if (loan_for(fiber) == filch_loan_of(self->place)) return fiber;
  }
  return NULL;
}

/* A turn in a place that is not open runs one fiber, so that the carrier's others can have a place that is. The claim
 * is withdrawn before the look, so that no later claim is lost. False in the child, if the fiber forked. */
static bool serve_lender(filch_carrier *self) {
  const filch_loan loan = filch_loan_of(self->place);
  filch_loan_set_claim(self->set->pool, loan, &self->borrower, false);
  filch_fiber *const fiber = first_awaited(self);
  if (fiber == NULL) return true;
  take(self, fiber);
  if (!filch_carrier_run(self, fiber)) return false;
  if (first_awaited(self) != NULL) filch_loan_set_claim(self->set->pool, loan, &self->borrower, true);
  return true;
}

static void begin_turn(filch_carrier *self, filch_pool_worker *place) {
  self->place = place;
  self->turn_number++;
  renew_turn(self);
  const uint32_t seat = atomic_load_explicit(&place->member->seat, memory_order_relaxed);
  const bool follows_place = self->set->pool->runtime->placement.is_pinned && !self->borrower.is_hosted;
  if (follows_place && seat != self->seat) filch_thread_move(self->thread, seat);
  self->seat = seat;
}

bool filch_carrier_try_to_idle(filch_carrier *self) {
  collect(self);
  return first_ready(self) == NULL && set_mark(self, NULL, IDLE);
}

/* Whoever posts a fiber before the place is given back finds that the carrier has one, so the carrier looks again. */
static void end_turn(filch_carrier *self) {
  filch_pool *const pool = self->set->pool;
  const bool is_idle = filch_carrier_try_to_idle(self);
  FILCH_RACE_POINT("carrier: about to give its place back");
  filch_place_give_back(pool, &self->borrower, !is_idle);
  if (is_idle && inbox_of(self) != IDLE) (void)filch_place_request(pool, &self->borrower);
}

bool filch_carrier_use_place(filch_carrier *self, filch_pool_worker *place) {
  begin_turn(self, place);
  if (!(filch_place_is_open(place) ? take_turn(self) : serve_lender(self))) return false;
  end_turn(self);
  return true;
}
