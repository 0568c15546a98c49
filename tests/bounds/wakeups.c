/* Counts the wake-ups that a thread issues from inside a spawn, by standing between the scheduler and the futex. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/scheduler/members.h"
#include "runtime/scheduler/self.h"
#include "tests/bounds/bounds.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

/* A lone task wakes its thief, the thief's successor, and its joiner. The rest is room for searchers that cross. */
enum { MOST_FOR_LONE_TASK = 8, TRIALS = 8, HEIGHT = 12 };

typedef struct peaks {
  _Atomic uint64_t by_spawn, for_lone_task;
} peaks;

static _Thread_local uint64_t own_wakeups;

void real_futex_wake(_Atomic uint32_t *word, int32_t count) __asm__("__real_filch_futex_wake");
void counting_futex_wake(_Atomic uint32_t *word, int32_t count) __asm__("__wrap_filch_futex_wake");

/* Each sleeper has a word of its own. Any other is a lock's. */
void counting_futex_wake(_Atomic uint32_t *word, int32_t count) {
  const filch_runtime *const runtime = filch_self.member != NULL ? filch_self.member->runtime : NULL;
  for (uint32_t i = 0; runtime != NULL && i < filch_member_count(runtime); i++) {
    own_wakeups += word == &filch_member_at(runtime, i)->wake_count;
  }
  real_futex_wake(word, count);
}

static void spread(peaks *seen, uint64_t first_leaf, uint64_t width);
FILCH_VOID_TASK(spread, peaks *, uint64_t, uint64_t);

static void spread(peaks *seen, uint64_t first_leaf, uint64_t width) {
  if (width == 1) {
    nap_now_and_then(first_leaf, 1U << HEIGHT);
    return;
  }
  filch_task(spread) right;
  const uint64_t before = own_wakeups;
  filch_spawn(spread, &right, seen, first_leaf + width / 2, width / 2);
  raise_to(&seen->by_spawn, own_wakeups - before);
  spread(seen, first_leaf, width / 2);
  filch_sync(spread, &right);
}

static uint64_t wakeups_once_all_sleep(void) {
  AWAIT(count_sleepers(NULL) == filch_worker_count() - 1);
  nap_us(1000); /* One that has been woken counts as asleep until it runs. */
  return filch_counters_read(NULL).wakeups;
}

static void do_nothing(void *unused) { (void)unused; }

static void run_trials(void *context) {
  peaks *const seen = context;
  for (uint32_t trial = 0; trial < TRIALS; trial++) {
    const uint64_t before = wakeups_once_all_sleep();
    run_on_thief(do_nothing, NULL);
    raise_to(&seen->for_lone_task, wakeups_once_all_sleep() - before);
  }
  spread(seen, 0, 1U << HEIGHT);
}

bool count_wakeups(size_t workers) {
  peaks seen = {0};
  for (int fenced = 0; fenced < 2; fenced++) {
    (void)run_in_new_runtime((filch_runtime_config){.workers = workers, .fenced = fenced}, run_trials, &seen);
  }
  const uint64_t by_spawn = atomic_load_explicit(&seen.by_spawn, memory_order_relaxed);
  const uint64_t for_lone_task = atomic_load_explicit(&seen.for_lone_task, memory_order_relaxed);
  printf("%23" PRIu64 "%33" PRIu64, by_spawn, for_lone_task);
  return by_spawn == 1 && for_lone_task <= MOST_FOR_LONE_TASK;
}
