#include "tests/sanitizers/pairs.h"

#include <pthread.h>

#include "tests/support/check.h"
#include "tests/support/threads.h"

void raise_flag(_Atomic bool *flag) { atomic_store_explicit(flag, true, memory_order_relaxed); }
void await_flag(const _Atomic bool *flag) { AWAIT(atomic_load_explicit(flag, memory_order_relaxed)); }

/* ---- At the same time ---- */

typedef struct side {
  filch_function function;
  _Atomic bool has_begun;
  const struct side *other;
} side;

static side sides[2];

static void prepare(filch_function first, filch_function second) {
  sides[0] = (side){.function = first, .other = &sides[1]};
  sides[1] = (side){.function = second, .other = &sides[0]};
}

static void run_side(void *context) {
  side *const self = context;
  if (atomic_exchange_explicit(&self->has_begun, true, memory_order_relaxed)) return;
  await_flag(&self->other->has_begun);
  self->function(NULL);
}
FILCH_VOID_TASK(run_side, void *);

static void as_tasks(filch_function first, filch_function second) {
  prepare(first, second);
  filch_task(run_side) tasks[2];
  for (size_t i = 0; i < 2; i++) filch_spawn(run_side, &tasks[i], &sides[i]);
  for (size_t i = 0; i < 2; i++) filch_sync(run_side, &tasks[i]);
}

static void as_join(filch_function first, filch_function second) {
  prepare(first, second);
  filch_join(run_side, &sides[0], run_side, &sides[1]);
}

static void run_chunk(size_t begin, size_t end, void *context) {
  (void)context;
  for (size_t i = begin; i < end; i++) run_side(&sides[i]);
}

static void as_loop(filch_function first, filch_function second) {
  prepare(first, second);
  filch_parallel_for(0, 2, 1, run_chunk, NULL);
}

static void count_indices(size_t begin, size_t end, void *count, void *context) {
  run_chunk(begin, end, context);
  *(size_t *)count += end - begin;
}

static void add_counts(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(size_t *)right;
}

static void as_reduction(filch_function first, filch_function second) {
  prepare(first, second);
  size_t count = 0;
  CHECK(filch_parallel_reduce(0, 2, 1, &count, sizeof count, count_indices, add_counts, NULL) == FILCH_OK);
  CHECK(count == 2);
}

static void as_scan(filch_function first, filch_function second) {
  prepare(first, second);
  size_t count = 0;
  CHECK(filch_parallel_scan(0, 2, 1, &count, sizeof count, count_indices, add_counts, count_indices, NULL) == FILCH_OK);
  CHECK(count == 2);
}

enum { SORTED_COUNT = 64 };

/* The two ends are in order, so it is the search for a descent that reaches both. */
static int compare_numbers(const void *left, const void *right, void *context) {
  (void)context;
  if (*(const int *)left == 0) run_side(&sides[0]);
  if (*(const int *)right == SORTED_COUNT - 1) run_side(&sides[1]);
  return *(const int *)left - *(const int *)right;
}

static void as_sort(filch_function first, filch_function second) {
  prepare(first, second);
  int numbers[SORTED_COUNT];
  for (int i = 0; i < SORTED_COUNT; i++) numbers[i] = i;
  CHECK(filch_parallel_sort(numbers, SORTED_COUNT, sizeof *numbers, compare_numbers, NULL) == FILCH_OK);
}

static int run_job(void *self) {
  run_side(self);
  return 0;
}

static int run_group_task(void *args) { return run_job(&sides[*(size_t *)args]); }

static void as_group(filch_function first, filch_function second) {
  prepare(first, second);
  filch_group group;
  filch_group_init(&group);
  for (size_t i = 0; i < 2; i++) filch_group_spawn(&group, run_group_task, &i, sizeof i);
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK);
}

static int touch(void *counter) {
  ++**(int **)counter;
  return 0;
}

static int read_and_run_side(void *args) {
  const int *const *const counter = args;
  return **counter == 1 ? run_job(&sides[counter[1] != NULL]) : 1;
}

/* Two readers of one address, between two writers. */
static void as_readers(filch_function first, filch_function second) {
  prepare(first, second);
  int counter = 0;
  int *args[2] = {&counter, NULL};
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn_after(&group, touch, args, sizeof args, &(filch_access){&counter, FILCH_WRITES}, 1);
  for (size_t i = 0; i < 2; i++, args[1] = &counter) {
    filch_group_spawn_after(&group, read_and_run_side, args, sizeof args, &(filch_access){&counter, FILCH_READS}, 1);
  }
  filch_group_spawn_after(&group, touch, args, sizeof args, &(filch_access){&counter, FILCH_WRITES}, 1);
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK && counter == 2);
}

static filch_pool *create_pool(size_t workers) {
  filch_pool *pool = NULL;
  CHECK(filch_pool_create(&(filch_pool_config){.workers = workers}, &pool) == FILCH_OK);
  return pool;
}

static void as_jobs(filch_function first, filch_function second) {
  prepare(first, second);
  filch_pool *const pool = create_pool(2);
  for (size_t i = 0; i < 2; i++) CHECK(filch_pool_execute(pool, run_job, &sides[i]) == FILCH_OK);
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
}

static int make_side(void *item, bool *is_end, void *made) {
  *(size_t *)item = (*(size_t *)made)++;
  *is_end = *(size_t *)item == 2;
  return 0;
}

static int run_side_of_item(void *item, void *unused) {
  (void)unused;
  run_side(&sides[*(size_t *)item]);
  return 0;
}

static int expect_in_order(void *item, void *unused) {
  (void)unused;
  static size_t passed;
  return *(size_t *)item != passed++;
}

static void as_pipeline(filch_function first, filch_function second) {
  prepare(first, second);
  const filch_stage stages[] = {{run_side_of_item, FILCH_STAGE_PARALLEL}, {expect_in_order, FILCH_STAGE_SERIAL}};
  size_t items[2];
  size_t made = 0;
  CHECK(filch_parallel_pipeline(items, 2, sizeof *items, make_side, stages, 2, NULL, &made, NULL) == FILCH_OK);
}

/* ---- One after the other, with the scheduler's traffic in between ---- */

static _Atomic bool is_thief_held, may_thief_go, is_second_over;

static void hold_thief(void *unused) {
  (void)unused;
  raise_flag(&is_thief_held);
  await_flag(&may_thief_go);
}

static void do_nothing(void *unused) { (void)unused; }

static void call(filch_function function) {
  function(NULL);
  if (function == sides[1].function) raise_flag(&is_second_over);
}
FILCH_VOID_TASK(call, filch_function);

static int call_as_job(void *function) {
  call(*(filch_function *)function);
  return 0;
}

static void let_thief_run_second(void) {
  raise_flag(&may_thief_go);
  await_flag(&is_second_over);
}

/* The later spawn publishes `first` to the thief, but says nothing of the earlier one. */
static void around_a_later_spawn(filch_function first, filch_function second) {
  prepare(first, second);
  filch_task(call) tasks[3];
  filch_spawn(call, &tasks[0], hold_thief);
  await_flag(&is_thief_held);
  filch_spawn(call, &tasks[1], second);
  first(NULL);
  filch_spawn(call, &tasks[2], do_nothing);
  let_thief_run_second();
  for (size_t i = 0; i < 3; i++) filch_sync(call, &tasks[i]);
}

static void around_a_later_group_spawn(filch_function first, filch_function second) {
  prepare(first, second);
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, call_as_job, &(filch_function){hold_thief}, sizeof(filch_function));
  await_flag(&is_thief_held);
  filch_group_spawn(&group, call_as_job, &second, sizeof second);
  first(NULL);
  filch_group_spawn(&group, call_as_job, &(filch_function){do_nothing}, sizeof(filch_function));
  let_thief_run_second();
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK);
}

static void around_a_later_submit(filch_function first, filch_function second) {
  prepare(first, second);
  filch_function functions[] = {hold_thief, second, do_nothing};
  filch_pool *const pool = create_pool(1);
  for (size_t i = 0; i < 3; i++) {
    if (i == 2) first(NULL);
    CHECK(filch_pool_execute(pool, call_as_job, &functions[i]) == FILCH_OK);
  }
  let_thief_run_second();
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
}

/* A future speaks for its own job, and not for a later one that has also ended. */
static void around_an_earlier_future(filch_function first, filch_function second) {
  prepare(first, second);
  filch_function functions[] = {do_nothing, first, hold_thief};
  filch_future *futures[3];
  filch_pool *const pool = create_pool(1);
  for (size_t i = 0; i < 3; i++) CHECK(filch_pool_submit(pool, call_as_job, &functions[i], &futures[i]) == FILCH_OK);
  await_flag(&is_thief_held);
  CHECK(filch_future_wait(futures[0], NULL) == FILCH_OK);
  second(NULL);
  raise_flag(&may_thief_go);
  for (size_t i = 0; i < 3; i++) filch_future_release(futures[i]);
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
}

static filch_runtime *shared_runtime;

static void *call_in(void *context) {
  side *const self = context;
  if (self == &sides[1]) await_flag(&self->other->has_begun);
  CHECK(filch_runtime_run(shared_runtime, self->function, NULL) == FILCH_OK);
  raise_flag(&self->has_begun);
  return NULL;
}

/* The second caller takes the place that the first has left. */
static void around_a_change_of_caller(filch_function first, filch_function second) {
  prepare(first, second);
  CHECK(filch_runtime_create(&(filch_runtime_config){.workers = 1}, &shared_runtime) == FILCH_OK);
  pthread_t threads[2];
  for (size_t i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, call_in, &sides[i]) == 0);
  for (size_t i = 0; i < 2; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  CHECK(filch_runtime_destroy(shared_runtime) == FILCH_OK);
}

const pairing pairings[] = {{"tasks", as_tasks},
                            {"join", as_join},
                            {"loop", as_loop},
                            {"reduce", as_reduction},
                            {"scan", as_scan},
                            {"sort", as_sort},
                            {"group", as_group},
                            {"pipeline", as_pipeline},
                            {"readers", as_readers},
                            {"pool", as_jobs},
                            {"around-spawn", around_a_later_spawn},
                            {"around-group-spawn", around_a_later_group_spawn},
                            {"around-submit", around_a_later_submit},
                            {"around-future", around_an_earlier_future},
                            {"around-caller", around_a_change_of_caller},
                            {NULL, NULL}};
