#include "runtime/algorithms/auto_grain.h"

#include <filch/runtime.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/thread_memory.h"

enum { HISTORY_SETS = 16, HISTORY_WAYS = 4 };

typedef filch_loop_history history_set[HISTORY_WAYS];

/* All that a thread remembers if it cannot have a table. */
static FILCH_THREAD_LOCAL history_set spare_histories;

static filch_loop_history *set_of(uint16_t key) {
  history_set *table = filch_thread_memory;
  if (!FILCH_DETAIL_LIKELY(table != NULL)) table = filch_thread_memory_allocate(HISTORY_SETS * sizeof *table);
  return table != NULL ? table[key % HISTORY_SETS] : spare_histories;
}

/* Each set is in order of first use, and a new loop pushes out the oldest. */
filch_loop_history *filch_history_of(uint16_t key) {
  filch_loop_history *const set = set_of(key);
  const uint8_t tag = (uint8_t)(key >> 8);
  for (size_t way = 0; way < HISTORY_WAYS; way++) {
    if (set[way].tag == tag) return &set[way];
  }
  for (size_t way = HISTORY_WAYS - 1; way > 0; way--) set[way] = set[way - 1];
  set[0] = (filch_loop_history){.tag = tag};
  return set;
}

void filch_remember_loop(const filch_loop_plan *plan, uint64_t ticks) {
  const size_t affordable =
      ticks / FILCH_PIECE_TICKS < FILCH_MAX_WORKERS ? (size_t)(ticks / FILCH_PIECE_TICKS) : FILCH_MAX_WORKERS;
  filch_loop_history *const own = filch_history_of(plan->key);
  own->pieces = (uint8_t)filch_min_size(filch_max_size(affordable, plan->least_pieces), UINT8_MAX);
  /* Another number of shares would move every index to another core, so small changes are ignored. */
  const bool is_alike = affordable > plan->shares * 4 / 5 && affordable <= plan->shares * 5 / 4;
  own->shares = (uint16_t)(is_alike ? plan->shares : affordable);
}

void filch_forget_loop(uint16_t key) { filch_history_of(key)->pieces = 0; }

void filch_distrust_loop(const filch_loop_plan *plan) { filch_history_of(plan->key)->pieces = UINT8_MAX; }

void filch_chunk_timer_update(filch_chunk_timer *timer, size_t largest) {
  const uint64_t now = filch_clock_ticks();
  const uint64_t elapsed = now - timer->since;
  /* In integers, since floating point would raise the user's exception flags. */
  uint64_t work = 0;
  const bool is_vast = __builtin_mul_overflow(timer->indices, FILCH_CHUNK_TICKS, &work);
  const uint64_t affordable = is_vast ? largest : work / (elapsed | 1) + 1;
  *timer = (filch_chunk_timer){.allowance = affordable < largest ? (size_t)affordable : largest, .since = now};
}
