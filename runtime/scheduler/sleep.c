/* Unless marked otherwise, each sequentially consistent operation here is half of one handshake: a sleeper declares
 * itself and then looks for work, while a waker makes work and then looks for sleepers. */
#include "runtime/scheduler/sleep.h"

#include <filch/deadline.h>

#include "deque/race_point.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/request_list.h"
#include "runtime/scheduler/seating.h"
#include "runtime/scheduler/state.h"
#include "runtime/scheduler/worker.h"

/* Takes the place of a joiner's subject when it is handed a notification. */
static const char woken_for_work;

typedef enum outlook {
  QUIET,
  OUT_OF_REACH, /* There is work under the subject, but behind older entries that are not. */
  PROMISING
} outlook;

static outlook survey_member(filch_member *other, const filch_wait *wait) {
  if (filch_request_list_suits(&other->request_list, wait)) return PROMISING;
  const filch_deque_view view = filch_deque_look(&other->deque);
  if (view.public_count == 0 && view.state == FILCH_DEQUE_SEALED) return QUIET;
  filch_scope *const innermost = filch_scope_of(other);
  if (filch_wait_admits(wait, view.public_count > 0 ? filch_scope_of_entry(innermost, view.top) : innermost)) {
    return PROMISING;
  }
  /* The scopes only speak for the view while its oldest entry is still there. */
  if (filch_deque_look(&other->deque).top != view.top && filch_wait_admits(wait, filch_scope_of(other)))
    return PROMISING;
  return filch_wait_admits(wait, innermost) ? OUT_OF_REACH : QUIET;
}

static outlook survey(const filch_member *self, const filch_wait *wait) {
  if (wait->subject == NULL && !filch_request_list_is_empty(&self->runtime->inbox)) return PROMISING;
  outlook best = QUIET;
  const uint32_t count = filch_member_count(self->runtime);
  for (uint32_t number = 0; number < count && best != PROMISING; number++) {
    filch_member *const other = filch_member_at(self->runtime, number);
    const outlook seen = other == self ? QUIET : survey_member(other, wait);
    if (seen > best) best = seen;
  }
  return best;
}

static void wake(filch_member *sleeper) {
  if (filch_is_observed()) atomic_store_explicit(&sleeper->woken_at_ns, filch_clock_ns(), memory_order_relaxed);
  atomic_fetch_add_explicit(&sleeper->wake_count, 1, memory_order_release); /* Pairs with the load in block_while. */
  filch_futex_wake(&sleeper->wake_count, 1);
}

static void block_while(filch_member *self, bool (*should_sleep)(const filch_member *, const filch_wait *),
                        const filch_wait *wait, int64_t deadline_ns) {
  const bool was_observed = filch_is_observed();
  bool has_slept = false;
  bool has_time = true;
  while (has_time) {
    /* Pairs with wake: the reason to wake is seen below, or the futex sees a new count. */
    const uint32_t wake_count = atomic_load_explicit(&self->wake_count, memory_order_acquire);
    if (!should_sleep(self, wait)) break;
    if (!has_slept) filch_note(&self->tally, FILCH_EVENT_SLEEP);
    if (!has_slept && was_observed) filch_observer.activity(FILCH_ASLEEP);
    has_slept = true;
    FILCH_RACE_POINT("sleep: about to block");
    has_time = filch_futex_wait(&self->wake_count, wake_count, deadline_ns);
  }
  if (has_slept && has_time) filch_note(&self->tally, FILCH_EVENT_WAKEUP);
  if (has_slept && (was_observed || filch_is_observed())) {
    filch_observer.wakeup(atomic_load_explicit(&self->woken_at_ns, memory_order_relaxed));
  }
}

/* ---- Idle workers ---- */

static bool is_parked(const filch_member *worker, const filch_wait *wait) {
  (void)wait;
  return atomic_load_explicit(&worker->is_parked, memory_order_acquire); /* Pairs with unpark. */
}

/* Under the lock. The worker is counted as searching before it wakes, so that nobody wakes a second. */
static filch_member *unpark(filch_runtime *runtime, filch_member **link) {
  filch_member *const worker = *link;
  *link = worker->next_parked;
  atomic_fetch_add_explicit(&runtime->searchers, 1, memory_order_seq_cst);
  atomic_fetch_sub_explicit(&runtime->parked_count, 1, memory_order_seq_cst);
  atomic_store_explicit(&worker->is_parked, false, memory_order_release); /* Pairs with is_parked. */
  return worker;
}

static bool lacks_searcher(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->parked_count, memory_order_seq_cst) != 0 &&
         atomic_load_explicit(&runtime->searchers, memory_order_seq_cst) == 0;
}

void filch_list_unstaffed(filch_member *worker) {
  filch_runtime *const runtime = worker->runtime;
  worker->next_parked = runtime->unstaffed;
  runtime->unstaffed = worker;
  atomic_fetch_add_explicit(&runtime->parked_count, 1, memory_order_seq_cst);
}

/* If no thread can be had, the notification passes to a parked one. Any other will search when its work ends. */
__attribute__((cold)) static void staff(filch_member *place) {
  filch_runtime *const runtime = place->runtime;
  FILCH_RACE_POINT("wake: about to start a thread");
  if (!filch_worker_staff(place)) {
    atomic_store_explicit(&runtime->has_start_failed, true, memory_order_relaxed);
    filch_lock_acquire(&runtime->lock);
    if (!atomic_load_explicit(&runtime->is_stopping, memory_order_relaxed)) filch_list_unstaffed(place);
    atomic_fetch_sub_explicit(&runtime->searchers, 1, memory_order_seq_cst);
    if (runtime->parked != NULL) wake(unpark(runtime, &runtime->parked));
    filch_lock_release(&runtime->lock);
  }
  atomic_fetch_sub_explicit(&runtime->starts_under_way, 1, memory_order_release); /* Pairs with closing and retiring. */
}

/* `excused` may be null. A failed start would wake it after all, so none is tried again on its behalf. */
static void ensure_searcher_but(filch_runtime *runtime, filch_member *excused) {
  if (!lacks_searcher(runtime)) return;
  FILCH_RACE_POINT("wake: searcher lacking");
  filch_lock_acquire(&runtime->lock);
  filch_member *worker = NULL;
  filch_member *place = NULL;
  if (lacks_searcher(runtime)) {
    filch_member **const link =
        excused != NULL && runtime->parked == excused ? &excused->next_parked : &runtime->parked;
    const bool may_start = excused == NULL || !atomic_load_explicit(&runtime->has_start_failed, memory_order_relaxed);
    if (*link != NULL) {
      filch_seating_make_room(runtime);
      worker = unpark(runtime, link);
    } else if (runtime->unstaffed != NULL && may_start) {
      place = unpark(runtime, &runtime->unstaffed);
      atomic_fetch_add_explicit(&runtime->starts_under_way, 1, memory_order_relaxed);
    }
  }
  filch_lock_release(&runtime->lock);
  if (worker != NULL) wake(worker);
  if (place != NULL) staff(place);
}

static void ensure_searcher(filch_runtime *runtime) { ensure_searcher_but(runtime, NULL); }

/* A suspended fiber leaves its group's request with an idle worker. That one does not take it, since the tasks would
 * keep the fiber from running; so it passes on the notification that it may have absorbed. */
static void pass_on_own_requests(filch_member *worker) {
  if (!filch_request_list_is_empty(&worker->request_list)) ensure_searcher_but(worker->runtime, worker);
}

bool filch_searcher_begin(filch_runtime *runtime) {
  return atomic_fetch_add_explicit(&runtime->searchers, 1, memory_order_seq_cst) < runtime->most_searchers;
}

/* Work from the inbox often comes singly, and a successor may cost a new thread: so such a runtime looks first. */
void filch_searcher_end(filch_member *worker, const filch_wait *wait) {
  filch_runtime *const runtime = worker->runtime;
  if (atomic_fetch_sub_explicit(&runtime->searchers, 1, memory_order_seq_cst) != 1) return;
  if (runtime->has_caller_seat || (lacks_searcher(runtime) && survey(worker, wait) != QUIET)) ensure_searcher(runtime);
  pass_on_own_requests(worker);
}

/* Under the lock. */
static filch_member **link_to_parked(filch_member *worker) {
  filch_member **link = &worker->runtime->parked;
  while (*link != worker) link = &(*link)->next_parked;
  return link;
}

/* The lock orders this against the worker's look at its mailbox as it parks. */
void filch_worker_wake(filch_member *worker) {
  filch_runtime *const runtime = worker->runtime;
  filch_lock_acquire(&runtime->lock);
  const bool was_parked = is_parked(worker, NULL);
  if (was_parked) (void)unpark(runtime, link_to_parked(worker));
  filch_lock_release(&runtime->lock);
  if (was_parked) wake(worker);
}

/* Under the lock. It leaves as a searcher whose wait is over, and so passes on any notification that it absorbs. */
static void retire(filch_member *worker) {
  filch_runtime *const runtime = worker->runtime;
  filch_list_unstaffed(unpark(runtime, link_to_parked(worker)));
  atomic_fetch_sub_explicit(&runtime->thread_count, 1, memory_order_relaxed);
  worker->has_retired = true;
}

/* Returns once the worker has been woken, has retired, or is one of those that are kept. */
static void block_until_retirement(filch_member *worker, const filch_wait *wait) {
  filch_runtime *const runtime = worker->runtime;
  for (bool is_settled = false; !is_settled;) {
    block_while(worker, is_parked, wait, filch_deadline_after(runtime->retire_after_ns));
    if (!is_parked(worker, wait)) return;
    FILCH_RACE_POINT("park: idle for long");
    filch_lock_acquire(&runtime->lock);
    /* Pairs with the end of a start. Until then the count is short, and a thread may not be on record. */
    is_settled = atomic_load_explicit(&runtime->starts_under_way, memory_order_acquire) == 0;
    const bool is_spare = atomic_load_explicit(&runtime->thread_count, memory_order_relaxed) > runtime->kept_threads &&
                          atomic_load_explicit(&worker->lodgers, memory_order_relaxed) == 0;
    if (is_settled && is_spare && is_parked(worker, wait)) retire(worker);
    filch_lock_release(&runtime->lock);
  }
}

void filch_searcher_park(filch_member *worker, const filch_wait *wait) {
  filch_runtime *const runtime = worker->runtime;
  FILCH_RACE_POINT("park: given up");
  filch_lock_acquire(&runtime->lock);
  if (filch_wait_is_over(wait) || !filch_request_list_is_empty(&worker->mailbox)) {
    filch_lock_release(&runtime->lock);
    return;
  }
  worker->next_parked = runtime->parked;
  runtime->parked = worker;
  atomic_store_explicit(&worker->is_parked, true, memory_order_relaxed);
  atomic_fetch_add_explicit(&runtime->parked_count, 1, memory_order_seq_cst);
  const bool was_last = atomic_fetch_sub_explicit(&runtime->searchers, 1, memory_order_seq_cst) == 1;
  filch_lock_release(&runtime->lock);
  FILCH_RACE_POINT("park: declared");
  if (was_last && survey(worker, wait) != QUIET) ensure_searcher(runtime);
  if (was_last) pass_on_own_requests(worker);
  if (runtime->retire_after_ns != 0) block_until_retirement(worker, wait);
  block_while(worker, is_parked, wait, FILCH_NEVER_NS);
}

void filch_stop_searchers(filch_runtime *runtime) {
  filch_lock_acquire(&runtime->lock);
  atomic_store_explicit(&runtime->is_stopping, true, memory_order_seq_cst);
  while (runtime->parked != NULL) wake(unpark(runtime, &runtime->parked));
  runtime->unstaffed = NULL;
  filch_lock_release(&runtime->lock);
}

/* ---- Joiners ---- */

static bool is_still_awaiting(const filch_member *joiner, const filch_wait *wait) {
  return atomic_load_explicit(&joiner->awaited, memory_order_seq_cst) == wait->subject;
}

void filch_joiner_sleep(filch_member *joiner, const filch_wait *wait, bool may_help, bool *owes_notification) {
  filch_runtime *const runtime = joiner->runtime;
  FILCH_RACE_POINT("join: given up");
  atomic_store_explicit(&joiner->awaited, wait->subject, memory_order_seq_cst);
  atomic_fetch_add_explicit(&runtime->sleeping_joiners, 1, memory_order_seq_cst);
  FILCH_RACE_POINT("join: declared");
  const outlook seen = may_help ? survey(joiner, wait) : OUT_OF_REACH;
  if (seen != PROMISING && !filch_wait_is_over(wait)) {
    if (*owes_notification && seen == OUT_OF_REACH) filch_notify(runtime, filch_own_scope(joiner));
    *owes_notification = false;
    block_while(joiner, is_still_awaiting, wait, FILCH_NEVER_NS);
  }
  if (atomic_exchange_explicit(&joiner->awaited, NULL, memory_order_seq_cst) == &woken_for_work) {
    *owes_notification = true;
  }
  atomic_fetch_sub_explicit(&runtime->sleeping_joiners, 1, memory_order_relaxed);
}

static bool wake_joiner(filch_member *joiner, const void *subject, const void *reason) {
  /* The load spares a joiner that is awake the loss of its cache line. */
  if (atomic_load_explicit(&joiner->awaited, memory_order_seq_cst) != subject) return false;
  FILCH_RACE_POINT("wake: joiner seen");
  if (!atomic_compare_exchange_strong_explicit(&joiner->awaited, &subject, reason, memory_order_seq_cst,
                                               memory_order_relaxed)) {
    return false;
  }
  wake(joiner);
  return true;
}

void filch_joiner_wake(filch_member *joiner, const void *subject) { (void)wake_joiner(joiner, subject, NULL); }

bool filch_joiner_wake_for_work(filch_member *joiner, const void *subject) {
  return wake_joiner(joiner, subject, &woken_for_work);
}

static bool wake_nearest_joiner(const filch_scope *scope) {
  if (scope == NULL) return false; /* The inbox's work is in no scope. */
  for (uint64_t depth = filch_scope_depth(scope); scope != NULL; scope = filch_scope_up(scope, &depth)) {
    const void *const subject = atomic_load_explicit(&scope->subject, memory_order_relaxed);
    filch_member *const waiter = atomic_load_explicit(&scope->waiter, memory_order_acquire); /* Pairs with entry. */
    if (subject != NULL && waiter != NULL && filch_joiner_wake_for_work(waiter, subject)) return true;
  }
  return false;
}

void filch_notify(filch_runtime *runtime, const filch_scope *scope) {
  FILCH_RACE_POINT("notify: work made");
  if (atomic_load_explicit(&runtime->sleeping_joiners, memory_order_seq_cst) != 0 && wake_nearest_joiner(scope)) return;
  ensure_searcher(runtime);
}
