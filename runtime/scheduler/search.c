#include "runtime/scheduler/search.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/steal.h"
#include "runtime/scheduler/tuning.h"

/* Each piece of work that a joiner helps with puts the scheduler's frames on its stack. This bounds their total. */
enum { MOST_NESTED_SCOPES = 2048 };

/* ---- Backing off ---- */

/* The longer the stolen work, the more tiny steals it makes up for. */
static void note_gain(filch_backoff *backoff, int64_t work_ns) {
  const int64_t credit = backoff->credit + work_ns / FILCH_NS_PER_CREDIT;
  *backoff = (filch_backoff){.credit = credit < FILCH_MOST_CREDIT ? (int32_t)credit : FILCH_MOST_CREDIT};
}

static void note_loss(filch_backoff *backoff) {
  if (backoff->losses < FILCH_LOSSES_TO_NAP) backoff->losses++;
  if (backoff->credit > 0) {
    backoff->credit--;
    return;
  }
  const int32_t doubled = 2 * backoff->delay_ns + FILCH_POLL_NS;
  backoff->delay_ns = doubled < FILCH_MOST_BACKOFF_NS ? doubled : FILCH_MOST_BACKOFF_NS;
}

/* ---- How long to spin ---- */

static bool is_crowded(const filch_runtime *runtime) {
  return runtime->placement.workers > runtime->placement.parallelism;
}

static int64_t usual_spin_time(const filch_runtime *runtime) {
  return is_crowded(runtime) ? FILCH_CROWDED_SPIN_NS : FILCH_SPIN_NS;
}

/* A gap is a search that outlasted the usual spin. The work since the last gap buys a longer spin, which the worker
 * uses if it would have bridged that gap. After much work, the gap is old and a wake-up costs little by comparison. */
static int64_t idle_spin_time(const filch_member *self) {
  if (self->last_gap_ns != 0 && self->worked_since_gap_ns < FILCH_GAP_MEMORY_NS && !is_crowded(self->runtime)) {
    const int64_t bought_ns = self->worked_since_gap_ns * FILCH_SPIN_PER_WORK;
    const int64_t spin_ns = bought_ns < FILCH_MOST_SPIN_NS ? bought_ns : FILCH_MOST_SPIN_NS;
    if (spin_ns >= self->last_gap_ns) return spin_ns;
  }
  return usual_spin_time(self->runtime);
}

static void note_search_time(filch_member *self, int64_t begin_ns, int64_t end_ns) {
  self->busy_since_ns = end_ns;
  if (end_ns - begin_ns <= FILCH_SPIN_NS) return;
  self->last_gap_ns = end_ns - begin_ns;
  self->worked_since_gap_ns = 0;
}

/* The same loop has shorter shares on more workers. If those bought shorter spins, the workers of a large machine would
 * sleep through gaps that a smaller one bridges, and the loop would take longer there. */
static void note_share(filch_member *self, int64_t start_ns) {
  const int64_t extra_shares = (int64_t)(self->seen_ticket % FILCH_TICKET_STEP) - FILCH_SPIN_AS_IF_SHARES;
  if (extra_shares > 0)
    self->worked_since_gap_ns += (filch_clock_ns() - start_ns) * extra_shares / FILCH_SPIN_AS_IF_SHARES;
}

/* ---- Finding work ---- */

bool filch_search_is_interrupted(const filch_member *self, const filch_wait *wait) {
  return filch_broadcast_has_new_share(self, wait) || filch_wait_is_over(wait);
}

bool filch_pause_until(const filch_member *self, const filch_wait *wait, int64_t end_ns, int64_t *now_ns) {
  for (int64_t time_ns = 0; !filch_search_is_interrupted(self, wait);) {
    if (time_ns >= end_ns) return true;
    filch_cpu_relax();
    time_ns = filch_clock_ns();
    if (now_ns != NULL) *now_ns = time_ns;
  }
  return false;
}

/* Makes steal rounds until one finds work, the wait is over, or `spin_ns` has passed. For a joiner or a counted
 * searcher, the time starts again whenever it sees a victim at work. */
static bool spin(filch_member *self, const filch_wait *wait, int64_t now_ns, int64_t spin_ns, filch_stolen_work *work) {
  const bool is_joiner = wait->subject != NULL;
  filch_backoff *const backoff = is_joiner ? &self->joining_backoff : &self->idle_backoff;
  int64_t end_ns = now_ns + spin_ns;
  uint64_t activity = 0;
  bool skips_backoff = false;
  while (!filch_wait_is_over(wait)) {
    filch_round round = {.thief = self, .wait = wait, .backoff = backoff, .now_ns = now_ns, .work = work};
    if (filch_steal_round(&round)) return true;
    if (filch_broadcast_has_new_share(self, wait)) now_ns = filch_clock_ns(); /* The pause below is skipped. */
    if (round.lost_entry) note_loss(backoff);
    const bool must_stay = is_joiner || filch_searcher_keep_one_counted(self);
    const int64_t quiet_end_ns = now_ns + usual_spin_time(self->runtime);
    if (must_stay && (round.saw_work || round.activity != activity) && quiet_end_ns > end_ns) end_ns = quiet_end_ns;
    if (now_ns >= end_ns) break;
    activity = round.activity;
    /* After asking a victim to publish, skip the backoff to collect the tasks. Never skip it twice in a row. */
    skips_backoff = round.has_asked && !skips_backoff;
    /* Beside a run of tiny loops, spinning wastes a CPU, and halves the owner's speed if the two share a core. A
     * napping worker still counts as a searcher, so the owner pays for no wake-up. */
    if (wait->is_patient && round.lost_entry && !skips_backoff && backoff->losses == FILCH_LOSSES_TO_NAP) {
      filch_nap_until(self, now_ns + FILCH_NAP_NS);
    }
    const int64_t pause_ns = FILCH_POLL_NS + (skips_backoff ? 0 : backoff->delay_ns);
    (void)filch_pause_until(self, wait, now_ns + pause_ns, &now_ns);
  }
  return false;
}

typedef enum search_result { FOUND_WORK, WAIT_IS_OVER, GAVE_UP } search_result;

static search_result search_as_idle_worker(filch_member *self, const filch_wait *wait, filch_stolen_work *work) {
  const filch_runtime *const runtime = self->runtime;
  const int64_t begin_ns = filch_clock_ns();
  self->worked_since_gap_ns += begin_ns - self->busy_since_ns;
  int64_t spin_ns = idle_spin_time(self);
  int64_t now_ns = begin_ns;
  bool owes_wakes = false; /* It was woken, and has yet to wake more. */
  search_result result = WAIT_IS_OVER;
  while (result == WAIT_IS_OVER && !filch_wait_is_over(wait)) {
    /* While the CPUs are busy, one more thread at work only adds steals. So the worker yields, and is counted meanwhile
     * so that no other is woken in its stead. */
    if (wait->is_patient && is_crowded(runtime)) {
      filch_searcher_count(self);
      filch_cpu_yield();
      now_ns = filch_clock_ns();
    }
    if (spin(self, wait, now_ns, spin_ns, work)) {
      result = FOUND_WORK;
    } else if (!filch_wait_is_over(wait)) {
      if (!filch_searcher_park(self, wait)) result = GAVE_UP;
      owes_wakes = result != GAVE_UP && !is_crowded(runtime);
      if (owes_wakes && !filch_wait_is_over(wait) && filch_should_wake_before_search(runtime)) {
        filch_wake_more_workers(self, FILCH_MOST_WAKING);
        owes_wakes = false;
      }
      now_ns = filch_clock_ns();
      spin_ns = usual_spin_time(runtime);
      self->idle_backoff.losses = 0;
    }
  }
  if (result == FOUND_WORK && owes_wakes) filch_wake_more_workers(self, UINT32_MAX);
  filch_searcher_end(self, wait, result != WAIT_IS_OVER);
  note_search_time(self, begin_ns, result == FOUND_WORK ? work->sought_at_ns : filch_clock_ns());
  return result;
}

static search_result search_as_joiner(filch_member *self, const filch_wait *wait, filch_stolen_work *work) {
  const bool may_help = filch_own_scope(self)->level < MOST_NESTED_SCOPES && filch_scope_reserve(self);
  bool owes_notification = false;
  bool has_work = false;
  for (bool has_own_work = false;;) {
    has_work = may_help && spin(self, wait, filch_clock_ns(), has_own_work ? 0 : usual_spin_time(self->runtime), work);
    if (has_work || filch_wait_is_over(wait)) break;
    if (self->is_stand_in) {
      has_own_work = atomic_load_explicit(&self->runtime->stand_ins.sleep, memory_order_relaxed)(wait, may_help,
                                                                                                 &owes_notification);
    } else {
      filch_joiner_sleep(self, wait, may_help, &owes_notification);
    }
  }
  if (owes_notification) filch_notify(self->runtime, filch_own_scope(self));
  return has_work ? FOUND_WORK : WAIT_IS_OVER;
}

/* Not inlined, so that its frames are off the stack while the stolen work runs. */
__attribute__((noinline)) static search_result search(filch_member *self, const filch_wait *wait,
                                                      filch_stolen_work *work) {
  const bool was_observed = filch_is_observed();
  if (was_observed) filch_observer.activity(FILCH_SEARCHING);
  /* The stolen work's first spawn must notify the sleepers, and only a spawn on a sealed deque does. */
  filch_self_seal(self);
  const search_result result =
      wait->subject != NULL ? search_as_joiner(self, wait, work) : search_as_idle_worker(self, wait, work);
  if (was_observed || filch_is_observed()) filch_observer.activity(FILCH_BUSY);
  return result;
}

/* ---- Running it ---- */

static void run_work(void *stolen) {
  filch_stolen_work *const work = stolen;
  if (work->record != NULL) {
    FILCH_TSAN_ACQUIRE(work->record);
    work->name = atomic_load_explicit(&work->record->run, memory_order_relaxed)(work->record);
  } else if (work->request != NULL) {
    work->request->help(work->request);
    work->name = "group";
  } else {
    const filch_broadcast *const broadcast = work->origin.subject;
    FILCH_TSAN_ACQUIRE(&broadcast->ticket);
    work->cost = broadcast->function(broadcast->argument, work->share);
    FILCH_TSAN_RELEASE(&broadcast->finished);
  }
}

/* Returns whether that may end a wait. The write here is the last touch of the subject, which its waiter may then free.
 * The write releases the work's results, and pairs with the waiter's declaration that it will sleep. */
static bool mark_done(filch_member *self, const filch_stolen_work *work) {
  FILCH_RACE_POINT("work: finished");
  if (work->request != NULL) return filch_help_request_leave(work->request);
  if (work->record == NULL) return filch_broadcast_finish(self->runtime->broadcast, work->share, work->cost);
  FILCH_TSAN_RELEASE(work->record);
  atomic_store_explicit(&work->record->run, NULL, memory_order_seq_cst);
  return true;
}

__attribute__((noinline)) static void note_theft(const filch_stolen_work *work, int64_t start_ns) {
  filch_observer.theft(&(filch_theft){.name = work->name,
                                      .victim = work->origin.waiter->worker_index,
                                      .sought_at_ns = work->sought_at_ns,
                                      .started_at_ns = start_ns});
}

/* Returns how long to pause before the next search. */
static int64_t run_stolen_work(filch_member *self, filch_backoff *backoff, filch_stolen_work *work) {
  const bool is_theft = work->origin.waiter != self; /* A broadcast's sender takes its own shares. */
  if (is_theft) filch_count_event(self, FILCH_EVENT_STEAL);
  const int64_t start_ns = filch_clock_ns();
  if (!filch_self.is_stolen) self->took_work_at_ns = start_ns;
  const filch_inherited own = filch_inherited_swap(work->origin.inherited);
  filch_scope_enter(self, &work->origin);

  const bool was_working = filch_pause_work();
  const bool was_stolen = filch_self.is_stolen;
  filch_self.is_stolen = was_stolen || is_theft;
  filch_call_user(run_work, work);
  filch_self.is_stolen = was_stolen;
  if (is_theft && filch_is_observed()) note_theft(work, start_ns);
  filch_resume_work(was_working);

  filch_scope_leave(self);
  if (mark_done(self, work)) {
    FILCH_RACE_POINT("work: reported");
    filch_joiner_wake(work->origin.waiter, work->origin.subject);
  }
  (void)filch_inherited_swap(own);
  if (work->record == NULL && work->request == NULL) {
    note_share(self, start_ns);
    /* The other shares of a broadcast started at about the same time, and are usually about to end too. */
    return work->share == self->worker_index ? FILCH_MIN_AGE_NS : 0;
  }
  const int64_t work_ns = filch_clock_ns() - start_ns;
  if (work_ns < FILCH_WORTHWHILE_NS) {
    note_loss(backoff);
  } else {
    note_gain(backoff, work_ns);
  }
  /* A slow steal from a known victim has queued behind other thieves. Fewer at a time get more done. */
  const int64_t queued_ns = work->is_from_last_victim ? start_ns - work->sought_at_ns : 0;
  if (queued_ns < FILCH_MIN_AGE_NS) return 0;
  return FILCH_QUEUEING_BACKOFF * (queued_ns < FILCH_MOST_BACKOFF_NS ? queued_ns : FILCH_MOST_BACKOFF_NS);
}

bool filch_work_until(filch_member *self, const filch_wait *wait) {
  FILCH_ASSERT(self == filch_attached_member());
  const bool is_joiner = wait->subject != NULL;
  filch_backoff *const backoff = is_joiner ? &self->joining_backoff : &self->idle_backoff;
  /* A joiner backs off when its thieves have lately been about to finish. A look would only delay them. */
  int64_t pause_ns = is_joiner && backoff->delay_ns > 0 ? FILCH_MIN_AGE_NS : 0;
  filch_stolen_work work;
  /* A worker that was counted as a searcher before it came must search, so as to pass on its notifications. */
  while (self->is_counted || !filch_wait_is_over(wait)) {
    if (pause_ns > 0) (void)filch_pause_until(self, wait, filch_clock_ns() + pause_ns, NULL);
    const search_result result = search(self, wait, &work);
    if (result != FOUND_WORK) return result == WAIT_IS_OVER;
    pause_ns = run_stolen_work(self, backoff, &work);
  }
  return true;
}

static bool never(const void *unused) {
  (void)unused;
  return false;
}

bool filch_try_to_steal(filch_member *self) {
  static const filch_wait any_work = {.is_over = never};
  filch_self_seal(self); /* As in a search. */
  filch_stolen_work work;
  filch_round round = {
      .thief = self, .wait = &any_work, .backoff = &self->idle_backoff, .now_ns = filch_clock_ns(), .work = &work};
  if (!filch_steal_round(&round)) return false;
  (void)run_stolen_work(self, &self->idle_backoff, &work);
  return true;
}
