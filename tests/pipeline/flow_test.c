/* Items keep moving, whatever blocks. A broken promise shows as a deadlock. */
#include <fenv.h>

#include "tests/pipeline/fixture.h"

TestSuite(flow, .timeout = 60);

static latch first = LATCH_CLOSED, second = LATCH_CLOSED, third = LATCH_CLOSED;

static int finish_beside_the_source(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 2 && step == SOURCE) {
    latch_open(&first);
    latch_wait(&second);
  }
  if (number == 0 && step == 1) latch_wait(&first);
  if (number == 1 && step == 3) latch_open(&second);
  return 0;
}

/* Item 1 is parked behind item 0 when the source blocks. The one free worker must then finish both. */
Test(flow, finished_items_reach_the_last_stage_while_the_source_is_blocked) {
  scenario run = {.kinds = "PSS", .count = 5, .capacity = 8, .hook = finish_beside_the_source};
  cr_assert_gt(run_on_workers(2, play, &run).steals, 0);
  expect_outcome(&run, 0, 5);
}

static int keep_one_worker_busy(scenario *self, size_t number, size_t step) {
  if (number == 0 && step == 1) latch_wait(&first);
  if (number == 2 && step == 1) {
    latch_open(&first);
    latch_wait(&second);
  }
  if (number != 3 || step != SOURCE) return 0;
  const bool are_both_finished = self->passed[3] == 2;
  latch_open(&second);
  return !are_both_finished;
}

/* The source might block, so the only free worker must first finish items 0 and 1, although it queues one of them. */
Test(flow, the_source_is_not_called_while_an_item_could_move) {
  scenario run = {.kinds = "PSS", .count = 5, .capacity = 8, .hook = keep_one_worker_busy};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 0, 5);
}

static int answer_before_the_next_request(scenario *self, size_t number, size_t step) {
  static latch answers[MOST_ITEMS];
  if (step == SOURCE) answers[number] = (latch)LATCH_CLOSED;
  if (step == SOURCE && number > 0) latch_wait(&answers[number - 1]);
  if (self->kinds[step] == '\0') latch_open(&answers[number]);
  return 0;
}

static void converse(void *unused) {
  (void)unused;
  scenario run = {.kinds = "SPS", .count = 50, .capacity = 8, .hook = answer_before_the_next_request};
  play(&run);
  expect_outcome(&run, 0, 50);
}

Test(flow, a_source_may_wait_for_the_previous_item_even_on_one_worker) { run_on_each_shape(1, converse, NULL); }

static int fill_up_behind_the_last_stage(scenario *self, size_t number, size_t step) {
  static atomic_size_t written;
  if (step == SOURCE) CHECK(number < written + self->capacity);
  if (number == 0 && step == 2) latch_wait(&first);
  if (number == self->capacity - 1 && step == 1) latch_open(&first);
  if (step == 2) written++;
  return 0;
}

Test(flow, every_buffer_and_no_more_fills_behind_a_blocked_stage) {
  scenario run = {.kinds = "PS", .count = MOST_ITEMS, .capacity = 300, .hook = fill_up_behind_the_last_stage};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 0, MOST_ITEMS);
}

/* The thread of item 0 ends it, and blocks in the last stage with item 1. The other must use the freed buffer. */
static int read_beside_the_last_stage(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 0 && step == 2) latch_wait(&first);
  if (number == 2 && step == 1) latch_open(&first);
  if (number == 1 && step == 2) latch_wait(&second);
  if (number == 3 && step == 1) latch_open(&second);
  return 0;
}

Test(flow, a_freed_buffer_is_used_while_the_last_stage_is_blocked) {
  scenario run = {.kinds = "PS", .count = 6, .capacity = 3, .hook = read_beside_the_last_stage};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 0, 6);
}

/* As above, but item 0 has a stage left when its thread blocks with item 1. */
static int overlap_serial_stages(scenario *self, size_t number, size_t step) {
  (void)self;
  if (number == 0 && step == 1) latch_wait(&first);
  if (number == 2 && step == SOURCE) latch_open(&first);
  if (number == 1 && step == 1) latch_wait(&second);
  if (number == 0 && step == 2) latch_open(&second);
  return 0;
}

Test(flow, an_item_moves_on_while_the_stage_behind_it_is_blocked) {
  scenario run = {.kinds = "SS", .count = 6, .capacity = 3, .hook = overlap_serial_stages};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 0, 6);
}

static int hold_the_first_item(scenario *self, size_t number, size_t step) {
  if (number == 0 && step == 1) latch_wait(&first);
  if (number == self->count) latch_open(&first);
  return 0;
}

Test(flow, a_slow_item_holds_only_its_own_buffer_in_parallel_stages) {
  scenario run = {.kinds = "PP", .count = 100, .capacity = 2, .hook = hold_the_first_item};
  run_on_workers(2, play, &run);
  expect_outcome(&run, 0, 100);
}

static int gather_and_check_inheritance(scenario *self, size_t number, size_t step) {
  static atomic_size_t arrivals;
  (void)number;
  CHECK(filch_context_get() == self && fegetround() == FE_UPWARD);
  if (step == 1 && ++arrivals == self->count) latch_open(&third);
  if (step == 1) latch_wait(&third);
  return 0;
}

static void play_in_a_context(void *run) {
  fesetround(FE_UPWARD);
  filch_context_run(run, play, run);
  fesetround(FE_TONEAREST);
}

Test(flow, a_parallel_stage_runs_on_every_worker_with_the_callers_context_and_mode) {
  scenario run = {.kinds = "PS", .count = 8, .capacity = 8, .hook = gather_and_check_inheritance};
  run_on_workers(8, play_in_a_context, &run);
  expect_outcome(&run, 0, 8);
}

static void play_inner_pipelines(size_t begin, size_t end, void *finished) {
  for (size_t i = begin; i < end; i++) {
    scenario inner = {.kinds = "PS", .count = 20, .capacity = 4};
    play(&inner);
    *(atomic_size_t *)finished += inner.passed[2];
  }
}

static int nest(scenario *self, size_t number, size_t step) {
  (void)self;
  (void)number;
  (void)step;
  atomic_size_t finished = 0;
  filch_parallel_for(0, 3, 1, play_inner_pipelines, &finished);
  return finished != 60;
}

static int play_as_job(void *run) {
  play(run);
  return 0;
}

Test(flow, pipelines_and_loops_nest_inside_a_job) {
  for (size_t workers = 1; workers <= 4; workers += 3) {
    scenario run = {.kinds = "PS", .count = 20, .capacity = 4, .hook = nest};
    filch_pool *pool = NULL;
    cr_assert_eq(filch_pool_create(&(filch_pool_config){.workers = workers}, &pool), FILCH_OK);
    cr_assert_eq(filch_pool_execute(pool, play_as_job, &run), FILCH_OK);
    cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
    expect_outcome(&run, 0, 20);
  }
}
