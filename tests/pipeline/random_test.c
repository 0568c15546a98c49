/* Seeded pipelines of any shape, with and without memory. */
#include <sched.h>

#include "tests/pipeline/fixture.h"
#include "tests/stress/dice.h"

TestSuite(random, .timeout = 120);

/* One request in this many is refused. Zero refuses none. */
static atomic_uint allocation_odds, queue_odds;
static atomic_uint requests, refusals;

static bool is_refused(unsigned odds) {
  const bool refuses = odds != 0 && mix(0, requests++) % odds == 0;
  refusals += refuses;
  return refuses;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
bool __real_filch_group_try_to_queue(filch_group *group, filch_group_task task, const void *args, size_t size);
void *__wrap_malloc(size_t size) { return is_refused(allocation_odds) ? NULL : __real_malloc(size); }
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return is_refused(allocation_odds) ? NULL : __real_aligned_alloc(alignment, size);
}
bool __wrap_filch_group_try_to_queue(filch_group *group, filch_group_task task, const void *args, size_t size) {
  return !is_refused(queue_odds) && __real_filch_group_try_to_queue(group, task, args, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static bool fails(const scenario *self, size_t number, size_t step) {
  return self->seed % 2 == 0 && number < self->count && mix(mix(self->seed, number), step) % 60 == 0;
}

static int yield_or_fail(scenario *self, size_t number, size_t step) {
  if (mix(mix(self->seed, step), number) % 64 == 0) sched_yield();
  return fails(self, number, step) ? (int)number + 1 : 0;
}

static void play_seeds(void *unused) {
  (void)unused;
  static const size_t capacities[] = {1, 2, 3, 7, 64};
  static uint64_t seed;
  for (size_t round = 0; round < 20; round++) {
    dice luck = {++seed << 8};
    char kinds[MOST_STAGES + 1] = "";
    const size_t stage_count = 1 + roll_below(&luck, MOST_STAGES);
    for (size_t i = 0; i < stage_count; i++) kinds[i] = one_in(&luck, 2) ? 'S' : 'P';
    scenario run = {.kinds = kinds, .capacity = PICK(&luck, capacities), .hook = yield_or_fail, .seed = seed};
    run.count = roll_below(&luck, one_in(&luck, 4) ? 3 : 100);
    play(&run);

    size_t calls = 0;
    const size_t steps = 1 + stage_count;
    while (calls < run.count * steps && !fails(&run, calls / steps, calls % steps)) calls++;
    const size_t finished = calls / steps;
    expect_outcome(&run, finished < run.count ? (int)finished + 1 : 0, finished);
  }
}

Test(random, the_outcome_is_that_of_a_serial_run) { run_on_each_shape(1, play_seeds, NULL); }

static void play_with_refusals(void *odds) {
  for (unsigned each = 1; each <= 3; each++) {
    refusals = 0;
    *(atomic_uint *)odds = each;
    play_seeds(NULL);
    *(atomic_uint *)odds = 0;
    cr_assert_gt(refusals, 0);
  }
}

Test(random, also_without_memory) { run_on_workers(4, play_with_refusals, &allocation_odds); }
Test(random, also_when_tasks_cannot_be_queued) { run_on_workers(4, play_with_refusals, &queue_odds); }
