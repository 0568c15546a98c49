#include "runtime/scheduler/steal_round.h"

#include "deque/race_point.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/seating.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/state.h"
#include "runtime/scheduler/tuning.h"

typedef struct steal_round {
  filch_member *thief;
  const filch_wait *wait;
  filch_backoff *backoff;
  int64_t now_ns;
  filch_stolen_work *work;
  filch_round_report *report;
  size_t late_count;
  filch_raw_deque *late[FILCH_DEQUE_FORCE_BATCH];
} steal_round;

static void ask(const steal_round *round, filch_member *victim, const filch_deque_view *view) {
  atomic_store_explicit(&victim->asked_at_ns, round->now_ns, memory_order_relaxed);
  round->report->has_asked |= filch_deque_ask(&victim->deque, view);
}

/* An owner that hides nothing is forced too, though later: nobody may sleep until its deque is sealed. */
static bool is_late(const steal_round *round, filch_member *victim) {
  const int64_t waited = round->now_ns - atomic_load_explicit(&victim->asked_at_ns, memory_order_relaxed);
  return waited > FILCH_SPIN_NS || (waited > FILCH_ANSWER_NS && filch_deque_seems_to_hide_entries(&victim->deque));
}

/* An owner that is about to take its entry back is better left to do so. One that has taken nothing back since the last
 * steal is not: it may even be off its CPU. */
static bool stays_put(const steal_round *round, const filch_member *victim, const filch_deque_view *view) {
  if (round->backoff->watched_split_word == view->split_word) return true;
  round->backoff->watched_split_word = view->split_word;
  const int64_t old_enough_at_ns = filch_clock_ns() + FILCH_MIN_AGE_NS;
  if (filch_wait_pause_until(round->wait, old_enough_at_ns) < old_enough_at_ns) return false;
  return filch_deque_look(&victim->deque).top == view->top;
}

static bool steal(steal_round *round, filch_member *victim, const filch_deque_view *view) {
  filch_scope *const scope = filch_scope_of_entry(filch_scope_of(victim), view->top);
  if (!filch_wait_admits(round->wait, scope)) return false;
  round->report->saw_work = true;
  filch_origin origin = filch_origin_under(scope, NULL, victim);
  void *entry = NULL;
  if ((round->backoff->delay_ns > 0 && !stays_put(round, victim, view)) ||
      !filch_raw_deque_steal(&victim->deque, view, &entry)) {
    round->report->lost_entry = true;
    return false;
  }
  FILCH_RACE_POINT("steal: stolen");
  origin.subject = entry;
  *round->work = (filch_stolen_work){.record = entry, .origin = origin};
  /* The entry may have stood between a sleeping joiner and newer ones that are its to take. The victim may have
   * entered their scope at any time before the CAS, so read it again. */
  const filch_scope *const innermost = filch_scope_of(victim);
  if (scope != innermost) filch_notify(victim->runtime, innermost);
  return true;
}

static bool take_request(steal_round *round, filch_member *victim) {
  filch_help_request *const request = filch_request_list_take(&victim->request_list, round->wait);
  if (request == NULL) return false;
  *round->work = (filch_stolen_work){.request = request, .origin = filch_origin_under(request->scope, request, victim)};
  round->work->origin.float_mode = request->float_mode;
  return true;
}

static bool take_if_idle(const steal_round *round, filch_request_list *request_list) {
  if (round->wait->subject != NULL || filch_request_list_is_empty(request_list)) return false;
  *round->work = (filch_stolen_work){.request = filch_request_list_take(request_list, round->wait)};
  round->work->origin.float_mode = filch_float_mode_get();
  return round->work->request != NULL;
}

static bool take_from_inbox(const steal_round *round) { return take_if_idle(round, &round->thief->runtime->inbox); }

static bool take_mail(const steal_round *round) {
  round->thief->had_mail = take_if_idle(round, &round->thief->mailbox);
  return round->thief->had_mail;
}

static bool try_victim(filch_member *victim, void *context) {
  steal_round *const round = context;
  const filch_deque_view view = filch_deque_look(&victim->deque);
  if (view.public_count > 0 && steal(round, victim, &view)) return true;
  if (!filch_request_list_is_empty(&victim->request_list) && take_request(round, victim)) return true;
  if (round->wait->subject != NULL && !filch_wait_admits(round->wait, filch_scope_of(victim))) return false;

  round->report->activity += view.split_word;
  if (view.public_count > 0 || view.state == FILCH_DEQUE_SEALED) return false;
  round->report->saw_work = true;
  if (view.state == FILCH_DEQUE_OPEN) {
    ask(round, victim, &view);
  } else if (round->late_count < FILCH_DEQUE_FORCE_BATCH && is_late(round, victim)) {
    round->late[round->late_count++] = &victim->deque;
  }
  return false;
}

static bool wins_turn_to_force(filch_runtime *runtime, int64_t now_ns) {
  int64_t last = atomic_load_explicit(&runtime->last_force_ns, memory_order_relaxed);
  return now_ns - last >= FILCH_FORCE_INTERVAL_NS &&
         atomic_compare_exchange_strong_explicit(&runtime->last_force_ns, &last, now_ns, memory_order_relaxed,
                                                 memory_order_relaxed);
}

/* A sandbox has closed round a running process. Each owner goes fenced at its next operation; until all have, nobody
 * may sleep for good, so the thief naps. */
static void do_without_heavy_fence(filch_member *thief) {
  atomic_store_explicit(&thief->runtime->deque_mode, FILCH_DEQUE_FENCED, memory_order_relaxed);
  const int64_t nap_ns = 1000000;
  (void)filch_futex_wait(&thief->wake_count, atomic_load_explicit(&thief->wake_count, memory_order_relaxed),
                         filch_clock_ns() + nap_ns);
}

bool filch_steal_round(filch_member *thief, const filch_wait *wait, filch_backoff *backoff, int64_t now_ns,
                       filch_stolen_work *work, filch_round_report *report) {
  steal_round round; /* Not zeroed whole: `late` is large, and seldom used. */
  round.thief = thief;
  round.wait = wait;
  round.backoff = backoff;
  round.now_ns = now_ns;
  round.work = work;
  round.report = report;
  round.late_count = 0;
  const bool had_mail = thief->had_mail;
  thief->had_mail = false;
  if (!had_mail && take_mail(&round)) return true;
  const bool steals_first = thief->steals_first; /* See inbox.h. */
  thief->steals_first = false;
  if (!steals_first && take_from_inbox(&round)) return true;
  if (filch_visit_victims(thief, try_victim, &round)) return true;
  if (round.late_count > 0 && wins_turn_to_force(thief->runtime, now_ns)) {
    filch_note(&thief->tally, FILCH_EVENT_HEAVY_FENCE);
    if (!filch_deque_force(round.late, round.late_count, filch_heavy_fence)) do_without_heavy_fence(thief);
  }
  return (steals_first && take_from_inbox(&round)) || (had_mail && take_mail(&round));
}
