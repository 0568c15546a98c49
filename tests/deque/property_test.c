/* Random operations against an array, with the indices and the epoch starting near each of their edges. */
#include <criterion/criterion.h>
#include <inttypes.h>

#include "deque/split_word.h"
#include "tests/deque/fixture.h"
#include "tests/deque/ring_memory.h"

enum { STEPS = 2000, SEEDS = 12 };

typedef struct trial {
  fixture f;
  filch_detail_cursor spare_cursor;
  intptr_t reference[STEPS];
  int64_t oldest, end;
  intptr_t pushed;
  uint64_t seed, random;
  int64_t first_index;
  int step;
  bool changes_mode;
} trial;

/* Criterion reports each assertion to its runner, which is too slow for a million. */
#define EXPECT(t, condition)                                                                                   \
  do {                                                                                                         \
    if (!(condition))                                                                                          \
      cr_assert_fail("%s: seed %" PRIu64 ", first index %" PRId64 ", mode %d, step %d", #condition, (t)->seed, \
                     (t)->first_index, (t)->f.deque.mode, (t)->step);                                          \
  } while (0)

static bool has_thieves(const trial *t) { return t->f.deque.mode != FILCH_DEQUE_SOLO; }

static void try_push(trial *t) {
  const bool lacks_memory = random_below(&t->random, 2) == 0;
  const bool is_full = t->end - t->oldest == capacity_of(&t->f) - 1;
  const bool was_quiet = is_quiet(&t->f);
  refuse_rings(lacks_memory);
  const filch_deque_result result = push(&t->f, ++t->pushed);
  refuse_rings(false);
  EXPECT(t, result.succeeded == !(is_full && lacks_memory));
  if (result.succeeded) t->reference[t->end++] = t->pushed;
  if (was_quiet && has_thieves(t)) EXPECT(t, result.needs_notify && public_count(&t->f) == 1);
}

static void try_pop(trial *t) {
  const intptr_t expected = t->end > t->oldest ? t->reference[--t->end] : NOTHING;
  EXPECT(t, pop(&t->f) == expected);
  if (expected == NOTHING && has_thieves(t)) EXPECT(t, is_quiet(&t->f));
}

static void try_steal(trial *t) {
  const intptr_t expected = public_count(&t->f) > 0 ? t->reference[t->oldest++] : NOTHING;
  EXPECT(t, steal(&t->f) == expected);
}

static void try_force(trial *t) {
  (void)ask(&t->f);
  force(&t->f);
  EXPECT(t, state_of(&t->f) == FILCH_DEQUE_SEALED);
}

static void change_owner(trial *t) {
  const bool used_spare = atomic_load_explicit(&t->f.deque.cursor, memory_order_relaxed) == &t->spare_cursor;
  (void)filch_deque_detach(&t->f.deque, thrd_yield);
  EXPECT(t, public_count(&t->f) == t->end - t->oldest);
  try_steal(t);
  filch_deque_attach(&t->f.deque, used_spare ? &t->f.cursor : &t->spare_cursor);
}

static void try_something_rare(trial *t) {
  const uint32_t choice = random_below(&t->random, 6);
  if (choice == 0) change_owner(t);
  if (choice == 1) (void)filch_deque_replenish(&t->f.deque);
  if (choice == 2) (void)filch_deque_seal(&t->f.deque);
  if (choice == 3 && has_thieves(t)) (void)ask(&t->f);
  if (choice == 4 && has_thieves(t)) try_force(t);
  if (choice == 5 && t->changes_mode) t->f.deque.mode = (filch_deque_mode)random_below(&t->random, 3);
}

static void take_step(trial *t) {
  const bool is_filling = t->step / 100 % 3 == 0;
  const uint32_t choice = random_below(&t->random, 100);
  if (choice < (is_filling ? 55U : 30U)) {
    try_push(t);
  } else if (choice < 75) {
    try_pop(t);
  } else if (choice < 88) {
    try_steal(t);
  } else {
    try_something_rare(t);
  }
  const int64_t size = t->end - t->oldest;
  EXPECT(t, filch_deque_size(&t->f.deque) == size);
  EXPECT(t, state_of(&t->f) == FILCH_DEQUE_SEALED ? public_count(&t->f) == size : public_count(&t->f) <= size);
  if (t->f.deque.mode == FILCH_DEQUE_FENCED && !t->changes_mode) EXPECT(t, state_of(&t->f) == FILCH_DEQUE_SEALED);
}

static void run_trial(filch_deque_mode mode, bool changes_mode, int64_t first_index, uint64_t seed) {
  trial t = {.seed = seed, .random = seed, .first_index = first_index, .changes_mode = changes_mode};
  set_up(&t.f, mode, 2U << (seed % 4), first_index);
  /* Half the trials start a few slow operations before the epoch wraps. */
  if (seed % 2 == 1) atomic_fetch_sub_explicit(&t.f.deque.split_word, seed << FILCH_EPOCH_SHIFT, memory_order_relaxed);
  for (; t.step < STEPS; t.step++) take_step(&t);
  while (t.end > t.oldest) try_pop(&t);
  tear_down(&t.f);
  cr_assert_eq(live_rings(), 0);
}

static void run_trials(filch_deque_mode mode, bool changes_mode) {
  /* The split word's index changes sign, then wraps; the origin changes sign, then wraps; the indices run out. */
  const int64_t edges[] = {INT64_C(1) << 31, INT64_C(1) << 32, INT64_C(3) << 31,
                           INT64_C(1) << 60, INT64_C(1) << 61, INT64_MAX - INT64_C(2) * STEPS};
  for (uint64_t seed = 0; seed < SEEDS; seed++) {
    run_trial(mode, changes_mode, 0, seed);
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
      run_trial(mode, changes_mode, edges[i] - 1 - (int64_t)(seed * seed), seed);
    }
  }
}

Test(property, split) { run_trials(FILCH_DEQUE_SPLIT, false); }
Test(property, fenced) { run_trials(FILCH_DEQUE_FENCED, false); }
Test(property, solo) { run_trials(FILCH_DEQUE_SOLO, false); }
Test(property, changing_modes) { run_trials(FILCH_DEQUE_SPLIT, true); }
