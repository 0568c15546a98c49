#include "runtime/scheduler/search.h"

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/state.h"
#include "runtime/scheduler/steal_round.h"
#include "runtime/scheduler/tuning.h"

/* Each piece of work that a joiner helps with puts the scheduler's frames on its stack. This bounds their total. */
enum { MOST_NESTED_SCOPES = 2048 };

/* Beside a run of tiny loops, spinning wastes a CPU, and halves the owner's speed if they share a core. The worker
 * still counts as a searcher, so the owner pays for no wake-up. */
static void nap_if_futile(filch_member *self, const filch_wait *wait, const filch_backoff *backoff, int64_t now_ns) {
  if (wait->subject != NULL || backoff->losses < FILCH_LOSSES_TO_NAP || !self->runtime->has_caller_seat) return;
  (void)filch_futex_wait(&self->wake_count, atomic_load_explicit(&self->wake_count, memory_order_relaxed),
                         now_ns + FILCH_NAP_NS);
}

/* Searches until it has work, the wait is over, or all has been quiet for `spin_ns`. */
static bool spin(filch_member *self, const filch_wait *wait, filch_backoff *backoff, int64_t spin_ns,
                 filch_stolen_work *work) {
  int64_t now_ns = filch_clock_ns();
  int64_t active_at_ns = now_ns;
  uint64_t activity = 0;
  bool awaits_answer = false;
  while (!filch_wait_is_over(wait)) {
    filch_round_report report = {0};
    if (filch_steal_round(self, wait, backoff, now_ns, work, &report)) {
      work->sought_at_ns = now_ns;
      return true;
    }
    filch_note(&self->tally, FILCH_EVENT_FAILED_STEAL);
    if (report.lost_entry) filch_backoff_note_loss(backoff);
    if (report.saw_work || report.activity != activity) active_at_ns = now_ns;
    if (now_ns - active_at_ns >= spin_ns) break;
    activity = report.activity;
    /* Having troubled an owner, even a cautious thief comes back for the answer; but not twice running. */
    awaits_answer = report.has_asked && !awaits_answer;
    if (report.lost_entry && !awaits_answer) nap_if_futile(self, wait, backoff, now_ns);
    now_ns = filch_wait_pause_until(wait, now_ns + FILCH_POLL_NS + (awaits_answer ? 0 : backoff->delay_ns));
  }
  return false;
}

static bool is_crowded(const filch_runtime *runtime) {
  return runtime->placement.workers > runtime->placement.parallelism;
}

static int64_t spin_time(const filch_runtime *runtime) {
  return is_crowded(runtime) ? FILCH_CROWDED_SPIN_NS : FILCH_SPIN_NS;
}

/* False once the wait is over. Not inlined, so that its frames are off the stack while the work runs. */
__attribute__((noinline)) static bool search(filch_member *self, const filch_wait *wait, filch_backoff *backoff,
                                             filch_stolen_work *work) {
  filch_runtime *const runtime = self->runtime;
  const bool is_joiner = wait->subject != NULL;
  const bool may_help = filch_own_scope(self)->level < MOST_NESTED_SCOPES && filch_scope_reserve(self);
  int64_t spin_ns = is_joiner || filch_searcher_begin(runtime) ? spin_time(runtime) : 0;
  bool owes_notification = false;
  bool has_work = false;
  const bool was_observed = filch_is_observed();
  if (was_observed) filch_observer.activity(FILCH_SEARCHING);
  /* The work's first spawn must be notified, and would not be from a deque that older entries have left open. */
  filch_self_seal(self);
  for (;;) {
    /* While the CPUs are busy, one more thread at work only adds steals. Jobs in an inbox are not made to wait. */
    if (!is_joiner && runtime->has_caller_seat && is_crowded(runtime)) filch_cpu_yield();
    has_work = may_help && spin(self, wait, backoff, spin_ns, work);
    if (has_work || filch_wait_is_over(wait)) break;
    if (is_joiner) {
      filch_joiner_sleep(self, wait, may_help, &owes_notification);
    } else {
      filch_searcher_park(self, wait);
      spin_ns = spin_time(runtime);
      backoff->losses = 0;
    }
  }
  if (!is_joiner) filch_searcher_end(self, wait);
  if (owes_notification) filch_notify(runtime, filch_own_scope(self));
  if (was_observed || filch_is_observed()) filch_observer.activity(FILCH_BUSY);
  return has_work;
}

/* Returns whether it was the last helper. Waking a futex does not touch its word. */
static bool leave_request(filch_help_request *request) {
  const uint32_t claims = atomic_fetch_sub_explicit(&request->claims, FILCH_HELP_REQUEST_HELPER, memory_order_seq_cst);
  if (claims >= 2 * FILCH_HELP_REQUEST_HELPER) return false;
  if (claims & FILCH_HELP_REQUEST_WATCHED) filch_futex_wake(&request->claims, 1);
  return true;
}

/* The write is the last touch of the record or request, which the waiter may then free. It releases the work's results,
 * and pairs with the waiter's declaration before it sleeps. The wake-up goes through the waiter's member. */
static void report_done(const filch_stolen_work *work) {
  FILCH_RACE_POINT("work: finished");
  if (work->record != NULL) {
    FILCH_TSAN_RELEASE(work->record);
    atomic_store_explicit(&work->record->run, NULL, memory_order_seq_cst);
  } else if (!leave_request(work->request)) {
    return;
  }
  FILCH_RACE_POINT("work: reported");
  if (work->origin.waiter != NULL) filch_joiner_wake(work->origin.waiter, work->origin.subject);
}

/* Taking a job from the inbox robs nobody. */
__attribute__((noinline)) static void note_theft(const filch_stolen_work *work, const char *name, int64_t start_ns) {
  if (work->origin.waiter == NULL) return;
  filch_observer.theft(&(filch_theft){.name = name,
                                      .victim = work->origin.waiter->worker_index,
                                      .sought_at_ns = work->sought_at_ns,
                                      .started_at_ns = start_ns});
}

static void run_task(void *stolen) {
  filch_stolen_work *const work = stolen;
  work->name = atomic_load_explicit(&work->record->run, memory_order_relaxed)(work->record);
}

static void run_stolen_work(filch_member *self, filch_backoff *backoff, filch_stolen_work *work) {
  filch_note(&self->tally, FILCH_EVENT_STEAL);
  const int64_t start_ns = filch_clock_ns();
  const filch_float_mode own_mode = filch_float_mode_get();
  void *const own_context = filch_self.context;
  if (work->origin.float_mode != own_mode) filch_float_mode_set(work->origin.float_mode);
  filch_self.context = work->origin.context;
  filch_scope_enter(self, &work->origin);

  const bool was_working = filch_pause_work();
  const char *name = "group";
  if (work->record != NULL) {
    FILCH_TSAN_ACQUIRE(work->record);
    filch_call_user(run_task, work);
    name = work->name;
  } else {
    work->request->help(work->request);
  }
  if (filch_is_observed()) note_theft(work, name, start_ns);
  filch_resume_work(was_working);

  filch_scope_leave(self);
  report_done(work);
  filch_self.context = own_context;
  if (filch_float_mode_get() != own_mode) filch_float_mode_set(own_mode);
  if (filch_clock_ns() - start_ns < FILCH_WORTHWHILE_NS) {
    filch_backoff_note_loss(backoff);
  } else {
    filch_backoff_note_gain(backoff);
  }
}

void filch_work_until(filch_member *self, const filch_wait *wait) {
  const bool is_joiner = wait->subject != NULL;
  filch_backoff *const backoff = is_joiner ? &self->joining_backoff : &self->idle_backoff;
  /* A cautious joiner's thieves have lately been about to finish, and a look would only delay them. */
  if (is_joiner && backoff->delay_ns > 0) (void)filch_wait_pause_until(wait, filch_clock_ns() + FILCH_MIN_AGE_NS);
  filch_stolen_work work;
  while (!filch_wait_is_over(wait) && search(self, wait, backoff, &work)) run_stolen_work(self, backoff, &work);
}
