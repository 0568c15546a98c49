#include "runtime/algorithms/small_loop.h"

#include <filch/typed_loop.h>

#include "runtime/algorithms/auto_grain.h"
#include "runtime/algorithms/split.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/thread_local.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/self.h"

/* Counts the thread's calls of small loops, to time its trials. All its loops are tried together: if one were shared
 * while its neighbours ran alone, their data would move between cores on every call. Only a hint, like the histories.
 */
static FILCH_THREAD_LOCAL uint16_t trial_clock;

_Static_assert(FILCH_PIECE_TICKS *FILCH_SMALL_PIECES <= UINT16_MAX, "a history holds a small loop's ticks");

bool filch_has_queued_tasks(void) {
  return filch_self.member != NULL && filch_deque_size(&filch_self.member->deque) > 0;
}

/* It skips the clock only while thieves have not asked for more, and never for long, in case it has turned heavy. */
static filch_sharing sharing_of_brief_inner_loop(filch_loop_history *history) {
  if (++history->small_calls == FILCH_SMALL_STREAK + FILCH_DETAIL_UNTIMED_CALLS)
    history->small_calls = FILCH_SMALL_STREAK;
  const bool is_due = history->small_calls == FILCH_SMALL_STREAK;
  return is_due || !filch_detail_is_unwatched() ? FILCH_SHARE_NOTHING : FILCH_SHARE_NOTHING_UNTIMED;
}

filch_sharing filch_choose_sharing(uint16_t key) {
  filch_loop_history *const history = filch_history_of(key);
  if (filch_history_pieces(history) > FILCH_SMALL_PIECES || filch_is_profiling()) history->small_calls = 0;
  if (history->small_calls < FILCH_SMALL_STREAK) {
    history->small_calls++;
    /* Until they are measured, these guesses share a loop of two pieces or more. */
    history->alone_ticks = history->pieces > 1 ? (uint16_t)(history->pieces * FILCH_PIECE_TICKS) : 0;
    history->shared_ticks = FILCH_PIECE_TICKS;
    return FILCH_SHARE_BY_STEALING;
  }
  if (filch_has_queued_tasks())
    return history->pieces == 1 ? sharing_of_brief_inner_loop(history) : FILCH_SHARE_BY_STEALING;
  if (history->alone_ticks < FILCH_TRIVIAL_TICKS) return FILCH_SHARE_NOTHING;
  trial_clock = (uint16_t)((trial_clock + 1) % FILCH_TRIAL_PERIOD);
  const bool is_trial = trial_clock < FILCH_TRIAL_CALLS_ALONE + FILCH_TRIAL_CALLS_SHARED;
  /* A near tie goes to the caller, which leaves the data in one cache for the next loop. */
  const bool has_paid = history->shared_ticks + history->shared_ticks / 8 < history->alone_ticks;
  const bool shares = is_trial ? trial_clock >= FILCH_TRIAL_CALLS_ALONE : has_paid;
  return shares ? FILCH_SHARE_BY_BROADCAST : FILCH_SHARE_NOTHING;
}

/* An estimate falls at once but rises slowly, since an interruption only ever adds to a call's time. 0 means none. */
static void revise(uint16_t *estimate, uint64_t ticks) {
  const uint64_t most = *estimate + *estimate / 16U + 16;
  const uint64_t revised = ticks < most || *estimate == 0 ? ticks : most;
  *estimate = revised < UINT16_MAX ? (uint16_t)revised : UINT16_MAX;
}

static void remember_alone(uint16_t key, uint64_t ticks) {
  filch_loop_history *const history = filch_history_of(key);
  revise(&history->alone_ticks, ticks);
  if (ticks >= FILCH_PIECE_TICKS || history->pieces != 1) {
    filch_remember_loop(&(filch_loop_plan){.least_pieces = 1, .key = key}, ticks);
  }
}

size_t filch_run_unless_heavy(size_t begin, size_t end, filch_loop_body body, void *context, uint64_t start) {
  /* The probe comes from the end, so that the other indices keep their alignment. */
  const size_t strip = (end - begin) / FILCH_ALIGNED_INDICES < FILCH_ALIGNED_INDICES ? 1 : FILCH_ALIGNED_INDICES;
  const size_t probe = begin + ((end - begin - 1) & ~(strip - 1));
  FILCH_DETAIL_CHECK_CALL(body(probe, end, context));
  if (probe == begin || filch_clock_ticks() - start >= FILCH_PROBE_TICKS) return probe;
  FILCH_DETAIL_CHECK_CALL(body(begin, probe, context));
  return begin;
}

void filch_run_typed_loop(filch_sharing sharing, size_t count, size_t items, filch_loop_body body, void *context,
                          uintptr_t function) {
  if (sharing == FILCH_SHARE_NOTHING_UNTIMED) {
    FILCH_DETAIL_CHECK_CALL(body(0, count, context));
    return;
  }
  const uint16_t key = filch_loop_key(function, items);
  const uint64_t start = filch_clock_ticks();
  if (sharing == FILCH_SHARE_NOTHING) {
    count = filch_run_unless_heavy(0, count, body, context, start);
    if (count == 0) {
      remember_alone(key, filch_clock_ticks() - start);
      return;
    }
    filch_forget_loop(key);
  }
  filch_split split = filch_split_for(0, count, FILCH_AUTO_GRAIN, function, body, context);
  split.items = items;
  split.is_small = sharing == FILCH_SHARE_BY_BROADCAST;
  filch_split_run(&split);
  if (split.is_small) revise(&filch_history_of(key)->shared_ticks, filch_clock_ticks() - start);
}
