/* When typed loops are shared. The clock is the test's own, and moves only when a body says so. */
#include <stdatomic.h>

#include "runtime/algorithms/auto_grain.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

static _Thread_local uint64_t own_ticks;
static bool has_own_clock;
static uint64_t broadcast_ticks;
static size_t broadcasts;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
uint64_t __real_filch_clock_ticks(void);
uint64_t __wrap_filch_clock_ticks(void) { return has_own_clock ? own_ticks : __real_filch_clock_ticks(); }

bool __real_filch_broadcast_run(void *self, uint32_t shares, void *function, void *argument, uint64_t *cost);
/* It takes `broadcast_ticks`, whichever threads run the shares. */
bool __wrap_filch_broadcast_run(void *self, uint32_t shares, void *function, void *argument, uint64_t *cost) {
  const uint64_t start = own_ticks;
  if (!__real_filch_broadcast_run(self, shares, function, argument, cost)) return false;
  own_ticks = start + broadcast_ticks;
  broadcasts++;
  return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* ---- Heavy work is never left to one thread. A heavy index blocks until another thread has reached one too. ---- */

typedef struct skew {
  int heavy_begin, heavy_end;
  int probe; /* It takes long, but does not block. */
  atomic_int arrivals;
  latch two_have_arrived;
} skew;

static int meet(int i, skew *s) {
  if (i == s->probe) own_ticks += FILCH_PROBE_TICKS;
  if (i < s->heavy_begin || i >= s->heavy_end) return 1;
  if (++s->arrivals == 2) latch_open(&s->two_have_arrived);
  latch_wait(&s->two_have_arrived);
  own_ticks += 1000000000;
  return 1;
}
FILCH_REDUCTION(int, meet, FILCH_SUM, int, skew *);

static void meet_in_loop(int i, skew *s) { (void)meet(i, s); }
FILCH_LOOP(meet_in_loop, int, skew *);

static void run(bool reduces, int count, skew *s) {
  if (reduces) {
    cr_assert_eq(filch_reduce(meet, 0, count, 0, s), count);
  } else {
    filch_for(meet_in_loop, 0, count, s);
  }
}

static void check_skew(int count, int heavy_begin, int heavy_end, int cheap_calls) {
  for (int reduces = 0; reduces < 2; reduces++) {
    filch_forget_loop(filch_loop_key(reduces ? (uintptr_t)meet : (uintptr_t)meet_in_loop, (size_t)count));
    for (int call = 0; call < cheap_calls; call++) run(reduces, count, &(skew){.probe = -1});
    skew s = {heavy_begin, heavy_end, count - 1, 0, LATCH_CLOSED};
    run(reduces, count, &s);
    cr_assert_eq(s.arrivals, heavy_end - heavy_begin);
  }
}

static void check_skews(void *unused) {
  (void)unused;
  check_skew(2, 0, 2, 0);
  check_skew(200, 0, 2, 0);
  check_skew(1000, 500, 564, 0);
  check_skew(1000000, 0, 24, 0);
  check_skew(1000000, 600000, 610000, 0);
}

Test(sharing, the_heavy_part_is_shared_wherever_it_lies) {
  has_own_clock = true;
  run_on_each_shape(2, check_skews, NULL);
}

static void turn_heavy(void *unused) {
  (void)unused;
  check_skew(4, 0, 4, 3);
  check_skew(20, 0, 19, 10000);
  check_skew(200, 0, 199, 10000);
  check_skew(1000, 0, 900, 10000);
}

Test(sharing, a_loop_that_turns_heavy_is_shared_in_that_call) {
  has_own_clock = true;
  run_on_workers(2, turn_heavy, NULL);
}

static void do_nothing(void) {}
FILCH_VOID_TASK(do_nothing);

static int take_ticks_each(int i, uint64_t ticks) {
  own_ticks += ticks;
  return i;
}
FILCH_REDUCTION(int, take_ticks_each, FILCH_SUM, int, uint64_t);

static void take_ticks_in_loop(int i, uint64_t ticks) { (void)take_ticks_each(i, ticks); }
FILCH_LOOP(take_ticks_in_loop, int, uint64_t);

static void run_inner_loops(int calls, uint64_t ticks) {
  for (int call = 0; call < calls; call++) {
    (void)filch_reduce(take_ticks_each, 0, 32, 0, ticks);
    filch_for(take_ticks_in_loop, 0, 32, ticks);
  }
}

/* With the other worker held, the tasks stay queued and nobody asks for them. */
static void turn_heavy_inside(void *unused) {
  (void)unused;
  enum { TASKS = 8 };
  decoy busy;
  send_decoy(&busy);
  filch_task(do_nothing) tasks[TASKS];
  for (int i = 0; i < TASKS; i++) filch_spawn(do_nothing, &tasks[i]);
  run_inner_loops(1000, 0);
  run_inner_loops(2 * FILCH_DETAIL_UNTIMED_CALLS, 1000000);
  cr_assert_gt(filch_history_pieces(filch_history_of(filch_loop_key((uintptr_t)take_ticks_each, 32))), 1);
  cr_assert_gt(filch_history_pieces(filch_history_of(filch_loop_key((uintptr_t)take_ticks_in_loop, 32))), 1);
  for (int i = TASKS; i-- > 0;) filch_sync(do_nothing, &tasks[i]);
  recall_decoy(&busy);
}

Test(sharing, an_inner_loop_that_turns_heavy_is_noticed) {
  has_own_clock = true;
  run_on_workers(2, turn_heavy_inside, NULL);
}

/* ---- Small loops ---- */

static void take_ticks(int i, uint64_t ticks, size_t *workers) {
  own_ticks += ticks;
  workers[i] = filch_worker_index();
}
FILCH_LOOP(take_ticks, int, uint64_t, size_t *);

enum { COUNT = 100, CALLS = FILCH_TRIAL_PERIOD };

/* Returns how many of the later calls were broadcast. */
static size_t count_broadcasts(uint64_t ticks_each, uint64_t ticks_shared) {
  size_t workers[COUNT];
  broadcast_ticks = ticks_shared;
  for (int call = 0; call < 2 * CALLS; call++) {
    if (call == CALLS) broadcasts = 0;
    filch_for(take_ticks, 0, COUNT, ticks_each, workers);
  }
  return broadcasts;
}

static void check_trials(void *unused) {
  (void)unused;
  cr_assert_eq(count_broadcasts(10, 2000), 0);
  cr_assert_gt(count_broadcasts(60, 4000), CALLS - CALLS / 20);
  const size_t when_sharing_loses = count_broadcasts(120, 20000);
  cr_assert(when_sharing_loses > 0 && when_sharing_loses < CALLS / 20);
  cr_assert_gt(count_broadcasts(120, 8000), CALLS - CALLS / 20);
}

Test(sharing, a_small_loop_is_broadcast_only_while_that_is_quicker) {
  has_own_clock = true;
  if (filch_worker_count() < 2) cr_skip_test("a broadcast needs two CPUs");
  run_on_workers(2, check_trials, NULL);
}

static void repeat_trivial_loop(void *unused) {
  (void)unused;
  size_t workers[COUNT];
  for (int call = 0; call < CALLS; call++) filch_for(take_ticks, 0, COUNT, 1, workers);
  const uint64_t steals = filch_counters_read(NULL).steals;
  for (int call = 0; call < CALLS; call++) filch_for(take_ticks, 0, COUNT, 1, workers);
  cr_assert_eq(filch_counters_read(NULL).steals, steals);
}

Test(sharing, a_trivial_loop_stays_on_its_caller) {
  has_own_clock = true;
  run_on_workers(2, repeat_trivial_loop, NULL);
}

/* ---- A grain ---- */

/* The first index of each chunk waits for the other chunk's. */
static void meet_in_chunk(int i, pthread_barrier_t *both, size_t *workers) {
  if (i == -3 || i == 4) pthread_barrier_wait(both);
  workers[i + 3] = filch_worker_index();
}
FILCH_LOOP(meet_in_chunk, int, pthread_barrier_t *, size_t *);

static void check_grain(void *unused) {
  (void)unused;
  pthread_barrier_t both;
  pthread_barrier_init(&both, NULL, 2);
  for (int call = 0; call < 100; call++) {
    size_t workers[12];
    filch_for_with_grain(meet_in_chunk, -3, 9, 7, &both, workers);
    for (size_t i = 0; i < 12; i++) cr_assert_eq(workers[i] == workers[0], i < 7);
  }
  pthread_barrier_destroy(&both);
}

Test(sharing, a_grain_counts_from_the_beginning) { run_on_workers(4, check_grain, NULL); }
