#include "runtime/fiber/assignment.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/carrier_threads.h"
#include "runtime/pool/future.h"
#include "runtime/pool/workers.h"

/* ---- Closed carriers ---- */

static uint32_t count_of(const _Atomic uint32_t *count) { return atomic_load_explicit(count, memory_order_relaxed); }

void filch_carrier_close(filch_carrier *self) {
  const uint32_t closers = count_of(&self->closers);
  atomic_store_explicit(&self->closers, closers + 1, memory_order_relaxed);
  if (closers == 0) atomic_fetch_add_explicit(&self->set->closed_count, 1, memory_order_relaxed);
}

void filch_carrier_reopen(filch_carrier *self) {
  const uint32_t closers = count_of(&self->closers) - 1;
  atomic_store_explicit(&self->closers, closers, memory_order_relaxed);
  if (closers == 0) atomic_fetch_sub_explicit(&self->set->closed_count, 1, memory_order_relaxed);
}

/* A hosted carrier is the only one. */
static bool is_open(const filch_carrier *carrier) {
  return count_of(&carrier->closers) == 0 || carrier->borrower.is_hosted ||
         count_of(&carrier->set->closed_count) > carrier->set->pool->runtime->workers_made;
}

/* ---- Choosing a carrier ---- */

/* Gives the fiber to this carrier; or to the first, if this one is null or its thread cannot be started. */
static void assign(filch_fiber *fiber, filch_carrier *carrier) {
  filch_fiber_set *const set = fiber->set;
  filch_lock_acquire(&set->lock);
  if (carrier == NULL || filch_carrier_ensure_thread(carrier) != FILCH_OK) carrier = set->carriers[0];
  /* Whoever gave the pool fibers may have had another priority than its workers. */
  filch_thread_activate(&carrier->thread);
  filch_thread_activate(&set->reactor.thread);
  atomic_fetch_add_explicit(&carrier->fiber_count, 1, memory_order_relaxed);
  filch_lock_release(&set->lock);
  fiber->carrier = carrier;
}

/* Looks at one other carrier a call. Returns it if it is idle and open, has fewer fibers and can have a place; or else
 * null. Without this, whoever is awake would get all the fibers that come singly. */
static filch_carrier *less_loaded(const filch_carrier *own, uint32_t *cursor) {
  const filch_fiber_set *const set = own->set;
  filch_carrier *const other = set->carriers[(*cursor)++ % filch_queue_consumer_count(&set->pool->queue)];
  if (filch_carrier_fiber_count(other) >= filch_carrier_fiber_count(own) || !filch_carrier_is_idle(other)) return NULL;
  return is_open(other) && filch_places_has_idle(set->pool, false) ? other : NULL;
}

static bool is_available(const filch_carrier *carrier, const filch_pool_worker *worker) {
  const filch_pool_worker *const place = filch_borrowed_place(&carrier->borrower);
  return (place == NULL || place == worker) && is_open(carrier);
}

/* Under the set's lock. The tier's available carrier that has the fewest fibers. Null if there is none, or if that one
 * has fibers and the tier has fewer carriers than the pool has workers. */
static filch_carrier *least_loaded_of_tier(const filch_fiber_set *set, const filch_pool_worker *worker, uint32_t tier) {
  filch_carrier *best = NULL;
  uint32_t count = 0;
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    filch_carrier *const carrier = FILCH_ELEMENT_OF(link, filch_carrier);
    count += carrier->tier == tier;
    if (carrier->tier != tier || !is_available(carrier, worker)) continue;
    if (filch_carrier_fiber_count(carrier) == 0) return carrier;
    if (best == NULL || filch_carrier_fiber_count(carrier) < filch_carrier_fiber_count(best)) best = carrier;
    if (tier == 0) break; /* less_loaded() spreads these. */
  }
  return tier == 0 || count >= filch_queue_consumer_count(&set->pool->queue) ? best : NULL;
}

/* An open carrier of the fiber's tier that cannot be holding its thread for the caller's sake: it has no place, or has
 * one that the caller has lent. In tier 0 there usually is one, as the caller's worker has a place. But holders that
 * lend a place on share it. So this adds a carrier if it must, and returns null if it
 * cannot.
 */
static filch_carrier *available_carrier(const filch_fiber *fiber, const filch_pool_worker *worker) {
  filch_fiber_set *const set = fiber->set;
  const uint32_t tier = filch_tier_of(&fiber->runner.entry);
  filch_carrier *const usual = set->carriers[worker != NULL ? worker->member->worker_index : 0];
  if ((tier == 0 && is_available(usual, worker)) || usual->borrower.is_hosted) return usual;
  filch_lock_acquire(&set->lock);
  filch_lock_acquire(&set->pool->places.lock);
  filch_carrier *carrier = least_loaded_of_tier(set, worker, tier);
  filch_lock_release(&set->pool->places.lock);
  if (carrier == NULL) carrier = filch_carrier_add(set, usual->borrower.preferred, tier);
  filch_lock_release(&set->lock);
  return carrier;
}

/* ---- Taking a job from the queue ---- */

/* Under the head lock. The fiber's runner takes the job over. */
static void take_over(filch_fiber *fiber, filch_runner *runner) {
  fiber->runner = (filch_runner){.entry = runner->entry, .pool = runner->pool, .outcome = runner->outcome};
  filch_runner_activate(&fiber->runner);
  runner->entry.job = NULL;
  filch_runner_deactivate(runner);
}

static void lock_and_take_over(filch_fiber *fiber, filch_runner *runner) {
  filch_lock_acquire(&runner->pool->queue.head_lock);
  take_over(fiber, runner);
  filch_lock_release(&runner->pool->queue.head_lock);
}

filch_borrower *filch_assign_from_worker(filch_fiber *fiber, filch_pool_worker *worker) {
  lock_and_take_over(fiber, &worker->runner);
  filch_carrier *const own = available_carrier(fiber, worker);
  filch_carrier *const other = own == NULL || own->tier != 0 ? NULL : less_loaded(own, &worker->next_carrier);
  assign(fiber, other != NULL ? other : own);
  filch_carrier *const carrier = fiber->carrier;
  if (carrier == other) return filch_carrier_make_ready(fiber) ? NULL : &carrier->borrower;
  filch_carrier_post(fiber);
  return &carrier->borrower;
}

void filch_assign_out_of_turn(filch_fiber *fiber, filch_runner *runner, filch_carrier *carrier) {
  lock_and_take_over(fiber, runner);
  assign(fiber, carrier != NULL ? carrier : available_carrier(fiber, filch_own_worker(fiber->set->pool)));
  (void)filch_carrier_make_ready(fiber);
}

static filch_fiber *pop_fiber(filch_pool *pool, filch_fiber_filter accepts) {
  if (!filch_pool_begin_look(pool)) return NULL;
  filch_runner runner = {.pool = pool};
  filch_fiber *const fiber =
      filch_queue_pop_fiber(&pool->queue, accepts, &runner.entry) ? filch_fiber_of(&runner.entry) : NULL;
  filch_runner_set_fate(&runner, FILCH_OK);
  if (fiber != NULL) take_over(fiber, &runner);
  filch_pool_end_look(pool);
  return fiber;
}

bool filch_is_from_inside(const filch_fiber *fiber) { return fiber->is_from_inside; }

filch_fiber *filch_assign_from_queue(filch_carrier *self, filch_fiber_filter accepts) {
  filch_fiber *const fiber = pop_fiber(self->set->pool, accepts);
  if (fiber == NULL) return NULL;
  const bool is_usual = self->tier == 0 && filch_tier_of(&fiber->runner.entry) == 0 && is_open(self);
  filch_carrier *const other =
      is_usual ? less_loaded(self, &self->next_compared) : available_carrier(fiber, self->place);
  if (other == self || (is_usual && other == NULL)) {
    atomic_fetch_add_explicit(&self->fiber_count, 1, memory_order_relaxed);
    fiber->carrier = self;
    return fiber;
  }
  assign(fiber, other);
  (void)filch_carrier_make_ready(fiber);
  return NULL;
}
