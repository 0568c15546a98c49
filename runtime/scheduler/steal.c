#include "runtime/scheduler/steal.h"

#include "deque/race_point.h"
#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/tuning.h"

/* ---- Taking work from one victim ---- */

/* An owner that is about to take its entry back is better left to do so. No wait is needed if the owner has taken
 * nothing back since the thief last waited: it may even be off its CPU. */
static bool reaches_min_age(const filch_round *round, const filch_member *victim, filch_deque_view *view) {
  if (round->backoff->watched_split_word == view->split_word) return true;
  round->backoff->watched_split_word = view->split_word;
  if (!filch_pause_until(round->thief, round->wait, filch_clock_ns() + FILCH_MIN_AGE_NS, NULL)) return false;
  const filch_deque_view later = filch_deque_look(&victim->deque);
  const bool is_old = later.public_count > 0 && (later.top == view->top || later.split_word == view->split_word);
  *view = later;
  return is_old;
}

static bool steal_task(filch_round *round, filch_member *victim, filch_deque_view view) {
  if (!filch_wait_admits(round->wait, filch_scope_of_entry(filch_scope_of(victim), view.top))) return false;
  round->saw_work = true;
  if (filch_broadcast_has_new_share(round->thief, round->wait)) return false; /* That share comes first. */
  round->lost_entry = true; /* For each failure below. It is read only if the round steals nothing. */
  if (round->backoff->delay_ns > 0 && !reaches_min_age(round, victim, &view)) return false;
  if (filch_wait_is_over(round->wait)) return false;
  /* The scopes are read between the look and the CAS, whose success proves that they were the entry's all along. */
  filch_scope *const newest_scope = filch_scope_of(victim);
  filch_scope *const scope = filch_scope_of_entry(newest_scope, view.top);
  if (!filch_wait_admits(round->wait, scope)) return false;
  if (scope != newest_scope) view.public_count = 1; /* No retry: newer entries may have another scope. */
  filch_origin origin = filch_origin_under(scope, NULL, victim);
  void *entry = NULL;
  if (!filch_raw_deque_steal(&victim->deque, &view, &entry)) return false;
  round->thief->last_victim = view.public_count > 1 ? victim : NULL;
  FILCH_RACE_POINT("steal: stolen");
  origin.subject = entry;
  *round->work = (filch_stolen_work){.record = entry, .origin = origin};
  /* A sleeping joiner may be entitled to newer entries, which this one was hiding. The victim may have entered their
   * scope at any time before the CAS, so read it again. */
  const filch_scope *const innermost = filch_scope_of(victim);
  if (scope != innermost) filch_notify(victim->runtime, innermost);
  return true;
}

static bool take_request(filch_round *round, filch_member *victim) {
  if (filch_request_list_is_empty(&victim->requests)) return false;
  filch_help_request *const request = filch_request_list_take(&victim->requests, round->wait);
  if (request == NULL) return false;
  *round->work = (filch_stolen_work){.request = request, .origin = filch_origin_under(request->scope, request, victim)};
  round->work->origin.inherited.float_mode = request->float_mode;
  round->work->origin.inherited.request = request;
  return true;
}

/* An owner that hides nothing is forced too, though later, since nobody may sleep until its deque is sealed. */
static bool is_late(const filch_round *round, filch_member *victim) {
  const int64_t waited_ns = round->now_ns - atomic_load_explicit(&victim->asked_at_ns, memory_order_relaxed);
  return waited_ns > FILCH_SPIN_NS ||
         (waited_ns > FILCH_ANSWER_NS && filch_deque_seems_to_hide_entries(&victim->deque));
}

static bool try_victim(filch_member *victim, void *context) {
  filch_round *const round = context;
  if (victim == round->thief) return false;
  /* A loop that has left the thief out has threads enough. */
  if (round->is_left_out && filch_broadcast_is_running_on(victim)) return take_request(round, victim);
  const filch_deque_view view = filch_deque_look(&victim->deque);
  if (view.public_count > 0 && steal_task(round, victim, view)) return true;
  if (take_request(round, victim)) return true;
  if (round->wait->subject != NULL && !filch_wait_admits(round->wait, filch_scope_of(victim))) return false;

  round->activity += view.split_word;
  if (view.public_count > 0 || view.state == FILCH_DEQUE_SEALED) return false;
  round->saw_work = true; /* The victim may have private tasks. */
  if (view.state == FILCH_DEQUE_OPEN) {
    atomic_store_explicit(&victim->asked_at_ns, round->now_ns, memory_order_relaxed);
    round->has_asked |= filch_deque_ask(&victim->deque, &view);
  } else if (round->late_count < FILCH_DEQUE_FORCE_BATCH && is_late(round, victim)) {
    round->late[round->late_count++] = &victim->deque;
  }
  return false;
}

/* ---- Choosing victims ---- */

/* The high bits of a linear congruential generator, scaled to the bound. */
static uint32_t random_below(filch_member *thief, uint32_t bound) {
  thief->random_state = thief->random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (uint32_t)(((thief->random_state >> 32) * bound) >> 32);
}

static bool try_callers(filch_round *round) {
  return filch_visit_callers(round->thief->runtime, random_below(round->thief, UINT32_MAX), try_victim, round);
}

/* Seats only guide the search, so they are read in any order. A worker that is changing seats may be missed. */
static bool try_seat(filch_round *round, uint32_t seat) {
  const filch_runtime *const runtime = round->thief->runtime;
  filch_member *const worker = atomic_load_explicit(&runtime->seated[seat], memory_order_relaxed);
  return worker != NULL ? try_victim(worker, round) : try_callers(round);
}

/* The first occupied seat from this one on; or at least `end`, if there is none before that. */
static uint32_t next_occupied(const filch_runtime *runtime, uint32_t seat, uint32_t end) {
  for (; seat < end; seat = (seat | 63) + 1) {
    const uint64_t bits = atomic_load_explicit(&runtime->occupied_seats[seat / 64], memory_order_relaxed) >> seat % 64;
    if (bits != 0) return seat + (uint32_t)__builtin_ctzll(bits);
  }
  return end;
}

/* A round ends early for the end of the wait, or for a broadcast. */
static bool try_seats(filch_round *round, uint32_t begin, uint32_t end, filch_seat_range tried) {
  const filch_runtime *const runtime = round->thief->runtime;
  for (uint32_t seat = next_occupied(runtime, begin, end); seat < end; seat = next_occupied(runtime, seat + 1, end)) {
    if (seat >= tried.begin && seat < tried.end) continue;
    if (try_seat(round, seat)) return true;
    if (filch_search_is_interrupted(round->thief, round->wait)) break;
  }
  return false;
}

/* Tries the seats that share a cache, then those that share a NUMA node, then the rest; each from a random start. */
static bool try_seats_nearest_first(filch_round *round) {
  filch_member *const thief = round->thief;
  const filch_runtime *const runtime = thief->runtime;
  uint32_t own_seat =
      atomic_load_explicit(thief->is_caller ? &runtime->vacant_seat : &thief->seat, memory_order_relaxed);
  if (own_seat == FILCH_NO_SEAT) own_seat = 0;
  filch_seat_range tried = {own_seat, own_seat};
  for (uint32_t level = 0; level < FILCH_NEIGHBOURHOODS; level++) {
    const filch_seat_range range = runtime->placement.seats[own_seat].near[level];
    if (range.end - range.begin == tried.end - tried.begin) continue;
    const uint32_t start = range.begin + random_below(thief, range.end - range.begin);
    if (try_seats(round, start, range.end, tried) || try_seats(round, range.begin, start, tried)) return true;
    tried = range;
  }
  return atomic_load_explicit(&runtime->vacant_seat, memory_order_relaxed) == FILCH_NO_SEAT && try_callers(round);
}

/* A victim that had several tasks probably has more. */
static bool try_last_victim(filch_round *round) {
  filch_member *const victim = round->thief->last_victim;
  round->thief->last_victim = NULL;
  if (victim == NULL || !try_victim(victim, round)) return false;
  round->work->is_from_last_victim = true;
  return true;
}

/* ---- Forcing the victims that do not answer ---- */

static bool wins_turn_to_force(filch_runtime *runtime, int64_t now_ns) {
  int64_t last_ns = atomic_load_explicit(&runtime->last_force_ns, memory_order_relaxed);
  return now_ns - last_ns >= FILCH_FORCE_INTERVAL_NS &&
         atomic_compare_exchange_strong_explicit(&runtime->last_force_ns, &last_ns, now_ns, memory_order_relaxed,
                                                 memory_order_relaxed);
}

static void force_late_victims(const filch_round *round) {
  filch_runtime *const runtime = round->thief->runtime;
  if (round->late_count == 0 || !wins_turn_to_force(runtime, round->now_ns)) return;
  filch_count_event(round->thief, FILCH_EVENT_HEAVY_FENCE);
  if (filch_deque_force(round->late, round->late_count, filch_heavy_fence)) return;
  /* The process has entered a sandbox that refuses the heavy fence. Each owner switches to fenced mode at its next
   * operation. Until all have, nobody may sleep for good, so the thief naps. */
  const int64_t nap_ns = 1000000;
  atomic_store_explicit(&runtime->deque_mode, FILCH_DEQUE_FENCED, memory_order_relaxed);
  filch_nap_until(round->thief, filch_clock_ns() + nap_ns);
}

bool filch_steal_round(filch_round *round) {
  filch_raw_deque *late[FILCH_DEQUE_FORCE_BATCH];
  round->late = late;
  bool has_work = filch_broadcast_is_new(round->thief) && filch_broadcast_claim_own(round);
  if (!has_work && !round->is_left_out) has_work = filch_broadcast_claim_any(round);
  if (!has_work) has_work = try_last_victim(round) || try_seats_nearest_first(round);
  if (has_work) {
    round->work->sought_at_ns = round->now_ns;
  } else {
    filch_count_event(round->thief, FILCH_EVENT_FAILED_STEAL);
    force_late_victims(round);
  }
  round->late = NULL;
  return has_work;
}
