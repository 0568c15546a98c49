/* Unless marked otherwise, each sequentially consistent operation here is half of one handshake: a sleeper declares
 * itself and then looks for work, while a waker makes work and then looks for sleepers. One sees the other. */
#include "runtime/scheduler/sleep.h"

#include <filch/deadline.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/tuning.h"

/* ---- The last look before sleeping ---- */

typedef enum outlook {
  QUIET,
  OUT_OF_REACH, /* There is work under the joiner's subject, but behind older entries that are not. */
  HAS_WORK
} outlook;

typedef struct last_look {
  const filch_member *self;
  const filch_wait *wait;
  outlook best;
} last_look;

static bool is_deque_quiet(const filch_deque_view *view) {
  return view->public_count == 0 && view->state == FILCH_DEQUE_SEALED;
}

bool filch_member_is_quiet(const filch_member *member) {
  const filch_deque_view view = filch_deque_look(&member->deque);
  return is_deque_quiet(&view) && filch_request_list_is_empty(&member->requests);
}

static outlook outlook_of(filch_member *other, const filch_wait *wait) {
  if (filch_request_list_has_admitted(&other->requests, wait)) return HAS_WORK;
  const filch_deque_view view = filch_deque_look(&other->deque);
  if (is_deque_quiet(&view)) return QUIET;
  filch_scope *const innermost = filch_scope_of(other);
  if (filch_wait_admits(wait, view.public_count > 0 ? filch_scope_of_entry(innermost, view.top) : innermost)) {
    return HAS_WORK;
  }
  /* The scopes that were read belong to the view only if its oldest entry is still there. */
  if (filch_deque_look(&other->deque).top != view.top && filch_wait_admits(wait, filch_scope_of(other))) {
    return HAS_WORK;
  }
  return filch_wait_admits(wait, innermost) ? OUT_OF_REACH : QUIET;
}

static bool look_at(filch_member *other, void *context) {
  last_look *const look = context;
  const outlook seen = other == look->self ? QUIET : outlook_of(other, look->wait);
  if (seen > look->best) look->best = seen;
  return seen == HAS_WORK;
}

static outlook look_at_everyone(const filch_member *self, const filch_wait *wait) {
  const filch_runtime *const runtime = self->runtime;
  last_look look = {.self = self, .wait = wait, .best = QUIET};
  if (filch_broadcast_has_unclaimed(runtime->broadcast, wait)) return HAS_WORK;
  (void)filch_visit_callers(runtime, 0, look_at, &look);
  for (uint32_t i = 0; i < runtime->workers_made && look.best != HAS_WORK; i++) {
    (void)look_at(runtime->workers[i], &look);
  }
  return look.best;
}

/* ---- Blocking on the member's futex ---- */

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
    if (!has_slept) filch_count_event(self, FILCH_EVENT_SLEEP);
    if (!has_slept && was_observed) filch_observer.activity(FILCH_ASLEEP);
    has_slept = true;
    FILCH_RACE_POINT("sleep: about to block");
    has_time = filch_futex_wait(&self->wake_count, wake_count, deadline_ns);
  }
  if (has_slept && has_time) filch_count_event(self, FILCH_EVENT_WAKEUP);
  if (has_slept && (was_observed || filch_is_observed())) {
    filch_observer.wakeup(atomic_load_explicit(&self->woken_at_ns, memory_order_relaxed));
  }
}

void filch_nap_until(filch_member *self, int64_t deadline_ns) {
  (void)filch_futex_wait(&self->wake_count, atomic_load_explicit(&self->wake_count, memory_order_relaxed), deadline_ns);
}

/* ---- Waking idle workers ---- */

static bool is_parked(const filch_member *worker, const filch_wait *unused) {
  (void)unused;
  return atomic_load_explicit(&worker->is_parked, memory_order_acquire); /* Pairs with unpark. */
}

static uint32_t position_of(const filch_member *worker) { return worker->slot - worker->runtime->workers[0]->slot; }

/* Whoever clears the worker's bit unparks it. The worker counts as searching from now, and not from when it runs, so
 * that the next notifications wake nobody else. */
static bool unpark(filch_runtime *runtime, uint32_t position) {
  _Atomic uint64_t *const word = &runtime->parked[position / 64];
  const uint64_t bit = UINT64_C(1) << position % 64;
  if ((atomic_load_explicit(word, memory_order_seq_cst) & bit) == 0) return false;
  if ((atomic_fetch_and_explicit(word, ~bit, memory_order_seq_cst) & bit) == 0) return false;
  FILCH_RACE_POINT("wake: worker chosen");
  filch_member *const worker = runtime->workers[position];
  FILCH_ASSERT(is_parked(worker, NULL) && !worker->is_counted);
  atomic_fetch_sub_explicit(&runtime->parked_count, 1, memory_order_seq_cst);
  atomic_fetch_add_explicit(&runtime->searchers, 1, memory_order_seq_cst);
  worker->is_counted = true;
  atomic_store_explicit(&worker->is_parked, false, memory_order_release); /* Pairs with is_parked. */
  return true;
}

void filch_worker_wake(filch_member *worker) {
  if (unpark(worker->runtime, position_of(worker))) wake(worker);
}

void filch_wake_all_workers(filch_runtime *runtime) {
  for (uint32_t i = 0; i < runtime->workers_made; i++) filch_worker_wake(runtime->workers[i]);
}

/* The lowest first, so that light work keeps to the same few workers. False if none is parked. */
static bool wake_one_worker(filch_runtime *runtime) {
  for (uint32_t word = 0; word * 64 < runtime->workers_made; word++) {
    uint64_t bits = atomic_load_explicit(&runtime->parked[word], memory_order_seq_cst);
    for (; bits != 0; bits &= bits - 1) {
      const uint32_t position = word * 64 + (uint32_t)__builtin_ctzll(bits);
      if (!unpark(runtime, position)) continue;
      filch_make_room_for_caller(runtime);
      wake(runtime->workers[position]);
      return true;
    }
  }
  return false;
}

void filch_wake_workers(filch_runtime *runtime, uint32_t most) {
  while (most > 0 && wake_one_worker(runtime)) most--;
}

static uint32_t count_parked(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->parked_count, memory_order_seq_cst);
}

static bool may_add_worker(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->may_add_worker, memory_order_seq_cst);
}

/* `searchers` is written more often, so it is read only if there is a worker to be had. */
static bool lacks_searcher(const filch_runtime *runtime) {
  return (count_parked(runtime) != 0 || may_add_worker(runtime)) &&
         atomic_load_explicit(&runtime->searchers, memory_order_seq_cst) == 0;
}

static void ensure_searcher(filch_runtime *runtime) {
  if (!lacks_searcher(runtime)) return;
  FILCH_RACE_POINT("wake: searcher lacking");
  if (!wake_one_worker(runtime) && may_add_worker(runtime)) runtime->on_nobody_to_wake(runtime->hook_context);
}

static bool sees_work(const filch_member *self) {
  static const filch_wait any_work = {0};
  return look_at_everyone(self, &any_work) != QUIET;
}

void filch_notify_if_work(filch_member *self) {
  if (lacks_searcher(self->runtime) && sees_work(self)) ensure_searcher(self->runtime);
}

/* Waking one successor each would take milliseconds on a large machine. So it wakes as many as are awake, up to a
 * limit: the more are awake, the likelier it is that work is plentiful. */
void filch_wake_more_workers(filch_member *self, uint32_t most_searchers) {
  filch_runtime *const runtime = self->runtime;
  const uint32_t parked = count_parked(runtime);
  if (parked == 0 || atomic_load_explicit(&runtime->searchers, memory_order_relaxed) >= most_searchers) return;
  const uint32_t awake = runtime->placement.workers - parked;
  if (sees_work(self)) filch_wake_workers(runtime, awake < FILCH_WAKE_FAN_OUT ? awake : FILCH_WAKE_FAN_OUT);
}

static bool offers_plenty(filch_member *other, void *unused) {
  (void)unused;
  return filch_deque_look(&other->deque).public_count >= FILCH_WAKE_FAN_OUT ||
         !filch_request_list_is_empty(&other->requests);
}

/* A task that is stolen first waits while its thief makes system calls. But a steal proves that there is work: without
 * one, or plenty in sight, workers would keep waking each other beside an owner whose tasks are too small to steal. */
bool filch_should_wake_before_search(const filch_runtime *runtime) {
  if (runtime->placement.workers - count_parked(runtime) <= FILCH_EARLY_WORKERS) return false;
  if (filch_broadcast_is_in_use(runtime->broadcast)) return false; /* Others would claim the worker's share. */
  return filch_visit_callers(runtime, 0, offers_plenty, NULL); /* To look at every worker would cost the time saved. */
}

/* ---- Searchers ---- */

/* Returns whether that left no counted searcher. */
static bool stop_counting(filch_member *worker) {
  if (!worker->is_counted) return false;
  worker->is_counted = false;
  const uint32_t before = atomic_fetch_sub_explicit(&worker->runtime->searchers, 1, memory_order_seq_cst);
  FILCH_ASSERT(before > 0);
  return before == 1;
}

void filch_searcher_count(filch_member *worker) {
  if (!worker->is_counted) atomic_fetch_add_explicit(&worker->runtime->searchers, 1, memory_order_seq_cst);
  worker->is_counted = true;
}

bool filch_searcher_reserve(filch_member *worker) {
  uint32_t none = 0;
  worker->is_counted = atomic_compare_exchange_strong_explicit(&worker->runtime->searchers, &none, 1,
                                                               memory_order_seq_cst, memory_order_seq_cst);
  return worker->is_counted;
}

/* The notifications pass to a worker that has parked meanwhile. Any other will search when its work ends. */
void filch_searcher_cancel(filch_member *worker) {
  if (stop_counting(worker)) (void)wake_one_worker(worker->runtime);
}

bool filch_searcher_keep_one_counted(filch_member *worker) {
  _Atomic uint32_t *const searchers = &worker->runtime->searchers;
  if (!worker->is_counted) return lacks_searcher(worker->runtime) && filch_searcher_reserve(worker);
  uint32_t count = atomic_load_explicit(searchers, memory_order_relaxed);
  worker->is_counted = count == 1 || !atomic_compare_exchange_strong_explicit(
                                         searchers, &count, count - 1, memory_order_seq_cst, memory_order_relaxed);
  return worker->is_counted;
}

/* Notifications wake nobody while a searcher is counted, so the last one to leave looks for their work. */
void filch_searcher_end(filch_member *worker, const filch_wait *wait, bool is_diverted) {
  if (!stop_counting(worker)) return;
  if (is_diverted && filch_wait_is_over(wait)) {
    ensure_searcher(worker->runtime);
  } else {
    filch_notify_if_work(worker);
  }
}

bool filch_searcher_park(filch_member *worker, const filch_wait *wait) {
  filch_runtime *const runtime = worker->runtime;
  const uint32_t position = position_of(worker);
  (void)stop_counting(worker);
  FILCH_RACE_POINT("park: given up");
  atomic_store_explicit(&worker->is_parked, true, memory_order_relaxed);
  atomic_fetch_add_explicit(&runtime->parked_count, 1, memory_order_seq_cst);
  atomic_fetch_or_explicit(&runtime->parked[position / 64], UINT64_C(1) << position % 64, memory_order_seq_cst);
  FILCH_RACE_POINT("park: declared");
  const bool may_sleep = !filch_wait_is_over(wait);
  if (may_sleep) {
    filch_notify_if_work(worker); /* This may well wake the worker itself. */
    block_while(worker, is_parked, wait,
                wait->most_sleep_ns != 0 ? filch_deadline_after(wait->most_sleep_ns) : FILCH_NEVER_NS);
    if (!is_parked(worker, wait)) return true;
    FILCH_RACE_POINT("park: idle for long");
  }
  if (unpark(runtime, position)) return !may_sleep || filch_wait_is_over(wait);
  block_while(worker, is_parked, wait, FILCH_NEVER_NS); /* A waker has the bit, and is about to finish. */
  return true;
}

/* ---- Joiners ---- */

/* Takes the place of a joiner's subject when it is handed a notification. */
static const char woken_for_work;

static bool is_still_awaiting(const filch_member *joiner, const filch_wait *wait) {
  return atomic_load_explicit(&joiner->awaited, memory_order_seq_cst) == wait->subject;
}

void filch_joiner_sleep(filch_member *joiner, const filch_wait *wait, bool may_help, bool *owes_notification) {
  filch_runtime *const runtime = joiner->runtime;
  FILCH_RACE_POINT("join: given up");
  FILCH_ASSERT(atomic_load_explicit(&joiner->awaited, memory_order_relaxed) == NULL);
  atomic_store_explicit(&joiner->awaited, wait->subject, memory_order_seq_cst);
  atomic_fetch_add_explicit(&runtime->sleeping_joiners, 1, memory_order_seq_cst);
  FILCH_RACE_POINT("join: declared");
  const outlook seen = may_help ? look_at_everyone(joiner, wait) : OUT_OF_REACH;
  if (seen != HAS_WORK && !filch_wait_is_over(wait)) {
    /* If all is quiet, the work that this joiner was woken for has gone, and nobody else need hear of it. */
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

/* Walks from the work's scope towards the root, through everyone who waits for that work. */
static bool wake_nearest_joiner(const filch_scope *scope) {
  for (uint64_t depth = filch_scope_depth(scope); scope != NULL; scope = filch_scope_up(scope, &depth)) {
    const void *const subject = atomic_load_explicit(&scope->subject, memory_order_relaxed);
    filch_member *const waiter = atomic_load_explicit(&scope->waiter, memory_order_acquire); /* Pairs with entry. */
    if (subject != NULL && waiter != NULL && filch_joiner_wake_for_work(waiter, subject)) return true;
  }
  return false;
}

void filch_notify(filch_runtime *runtime, const filch_scope *scope) {
  FILCH_RACE_POINT("notify: work made");
  const bool may_suit_joiner =
      scope != NULL && atomic_load_explicit(&runtime->sleeping_joiners, memory_order_seq_cst) != 0;
  if (!may_suit_joiner || !wake_nearest_joiner(scope)) ensure_searcher(runtime);
}
