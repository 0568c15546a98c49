/* Work, span and counts of graphs whose values are known. */
#include "tests/profile/fixture.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"

TestSuite(graphs, .timeout = 120);

typedef struct expectation {
  int64_t work, span;
  const char *site, *kind;
  int64_t count;
} expectation;

/* A profile's paths may lie far ahead of the real clock, so each is taken in a process of its own. */
static void expect_on(size_t workers, filch_function graph, expectation expected) {
  json_object *const profile = profile_on_workers(workers, graph, NULL);
  cr_assert_eq(units_at(profile, "work_ns"), expected.work, "%s", json_object_to_json_string(profile));
  cr_assert_eq(units_at(profile, "span_ns"), expected.span, "%s", json_object_to_json_string(profile));
  json_object *const site = find_named(profile, "sites", expected.site);
  cr_assert_not_null(site, "%s", json_object_to_json_string(profile));
  cr_assert_eq(number_at(site, "count"), expected.count);
  cr_assert_str_eq(json_object_get_string(json_object_object_get(site, "kind")), expected.kind);
  json_object_put(profile);
}

#define GRAPH(name, ...)                                                        \
  Test(graphs, name##_on_1) { expect_on(1, name, (expectation){__VA_ARGS__}); } \
  Test(graphs, name##_on_2) { expect_on(2, name, (expectation){__VA_ARGS__}); } \
  Test(graphs, name##_on_8) { expect_on(8, name, (expectation){__VA_ARGS__}); }

static void subtree(int depth);
FILCH_VOID_TASK(subtree, int);

static void subtree(int depth) {
  work_for(1);
  if (depth == 0) return;
  filch_task(subtree) left;
  filch_spawn(subtree, &left, depth - 1);
  subtree(depth - 1);
  filch_sync(subtree, &left);
  work_for(2);
}

static void tree(void *unused) {
  (void)unused;
  subtree(10);
}
GRAPH(tree, 1024 + 3 * 1023, 31, "subtree", "task", 1023)

FILCH_VOID_TASK(work_for, int64_t);

static void oldest_first(void *unused) {
  (void)unused;
  filch_task(work_for) tasks[3];
  for (int i = 0; i < 3; i++) filch_spawn(work_for, &tasks[i], i == 2 ? 20 : 5);
  filch_sync(work_for, &tasks[0]);
  work_for(7);
  filch_sync(work_for, &tasks[1]);
  filch_sync(work_for, &tasks[2]);
  work_for(1);
}
GRAPH(oldest_first, 38, 21, "work_for", "task", 3)

static void below_threshold(void *unused) {
  (void)unused;
  filch_task(work_for) called;
  filch_task(work_for) spawned;
  filch_spawn_if(false, work_for, &called, 4);
  filch_spawn_if(true, work_for, &spawned, 3);
  filch_sync(work_for, &spawned);
  filch_sync(work_for, &called);
}
GRAPH(below_threshold, 7, 7, "work_for", "task", 1)

FILCH_VOID_TASK(leave_cpu_for, int64_t, bool);

static void preempted_and_blocked(void *unused) {
  (void)unused;
  filch_task(leave_cpu_for) tasks[2];
  filch_spawn(leave_cpu_for, &tasks[0], 50, false);
  filch_spawn(leave_cpu_for, &tasks[1], 3, true);
  work_for(2);
  filch_sync(leave_cpu_for, &tasks[1]);
  filch_sync(leave_cpu_for, &tasks[0]);
}
GRAPH(preempted_and_blocked, 5, 3, "leave_cpu_for", "task", 2)

static void three_units(void *unused) {
  (void)unused;
  work_for(3);
}

static void join(void *unused) { filch_join(three_units, unused, three_units, unused); }
GRAPH(join, 6, 3, "three_units", "task", 1)

static void unit_each(size_t begin, size_t end, void *unused) {
  (void)unused;
  work_for((int64_t)(end - begin));
}

static void two_loops(void *unused) {
  filch_parallel_for(0, 1000, 10, unit_each, unused);
  work_for(5);
  filch_parallel_for(0, 100, 20, unit_each, unused);
}
GRAPH(two_loops, 1105, 35, "unit_each", "loop", 105)

static void tile(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *unused) {
  (void)unused;
  work_for((int64_t)((row_end - row_begin) * (column_end - column_begin)));
}

static void tiles(void *unused) { filch_parallel_for_2d(8, 12, 2, 3, tile, unused); }
GRAPH(tiles, 96, 6, "tile", "loop", 16)

static void fold(size_t begin, size_t end, void *total, void *unused) {
  unit_each(begin, end, unused);
  *(size_t *)total += end - begin;
}

static void merge(void *left, void *right, void *unused) {
  (void)unused;
  work_for(2);
  *(size_t *)left += *(size_t *)right;
}

static void reduction(void *unused) {
  size_t total = 0;
  cr_assert_eq(filch_parallel_reduce(0, 160, 10, &total, sizeof total, fold, merge, unused), FILCH_OK);
  cr_assert_eq(total, 160);
}
GRAPH(reduction, 160 + 15 * 2, 10 + 4 * 2, "merge", "merge", 15)

static void merge_for_free(void *left, void *right, void *unused) {
  (void)unused;
  *(size_t *)left += *(size_t *)right;
}

static void accumulation(void *unused) {
  size_t total = 0;
  cr_assert_eq(filch_parallel_accumulate(0, 160, 10, &total, sizeof total, fold, merge_for_free, unused), FILCH_OK);
  cr_assert_eq(total, 160);
}
GRAPH(accumulation, 160, 10, "fold", "loop", 16)

static int one_unit(size_t index, void *unused) {
  unit_each(index, index + 1, unused);
  return 0;
}

static void search(void *unused) {
  cr_assert_eq(filch_parallel_try(0, 160, 10, one_unit, unused, NULL, NULL), FILCH_OK);
}
GRAPH(search, 160, 10, "one_unit", "loop", 16)

typedef struct visit {
  filch_group *group;
  int depth;
} visit;

static int fan_out(void *args) {
  const visit *const own = args;
  work_for(1);
  for (int i = 0; i < 3 && own->depth > 0; i++) {
    filch_group_spawn(own->group, fan_out, &(visit){own->group, own->depth - 1}, sizeof(visit));
  }
  return 0;
}

static void group(void *unused) {
  (void)unused;
  filch_group all;
  filch_group_init(&all);
  filch_group_spawn(&all, fan_out, &(visit){&all, 6}, sizeof(visit));
  cr_assert_eq(filch_group_wait(&all, NULL), FILCH_OK);
  work_for(2);
}
GRAPH(group, 1093 + 2, 7 + 2, "fan_out", "group", 1093)

/* Twelve items take 1 unit in the source, 10 in a parallel stage and 2 in a serial one. */
static int read_item(void *item, bool *is_end, void *count) {
  (void)item;
  *is_end = (*(int *)count)++ == 12;
  if (!*is_end) work_for(1);
  return 0;
}

static int transform_item(void *item, void *count) {
  (void)item;
  (void)count;
  work_for(10);
  return 0;
}

static int write_item(void *item, void *count) {
  (void)item;
  (void)count;
  work_for(2);
  return 0;
}

static void pipeline_of(size_t capacity) {
  const filch_stage stages[] = {{transform_item, FILCH_STAGE_PARALLEL}, {write_item, FILCH_STAGE_SERIAL}};
  char items[12];
  int count = 0;
  work_for(1);
  (void)filch_parallel_pipeline(items, capacity, 1, read_item, stages, 2, NULL, &count, NULL);
  work_for(1);
}

static void wide_pipeline(void *unused) {
  (void)unused;
  pipeline_of(12);
}
GRAPH(wide_pipeline, 12 * 13 + 2, 1 + 10 + 12 * 2 + 2, "transform_item", "group", 12)

/* Each buffer takes six items in turn, and the second buffer is one serial call behind the first. */
static void narrow_pipeline(void *unused) {
  (void)unused;
  pipeline_of(2);
}
GRAPH(narrow_pipeline, 12 * 13 + 2, 6 * 13 + 2 + 2, "write_item", "group", 12)

static int work_as_task(void *units) {
  work_for(*(const int64_t *)units);
  return 0;
}

static void spawn_work(filch_group *all, int64_t units, const filch_access *accesses, size_t count) {
  filch_group_spawn_after(all, work_as_task, &units, sizeof units, accesses, count);
}

/* It has more tasks than may be unfinished at once, so some find that their predecessors have ended. */
static void wavefront(void *unused) {
  (void)unused;
  static char tiles[61][61];
  filch_group all;
  filch_group_init(&all);
  for (size_t i = 1; i <= 60; i++) {
    for (size_t j = 1; j <= 60; j++) {
      const filch_access uses[] = {
          {&tiles[i - 1][j], FILCH_READS}, {&tiles[i][j - 1], FILCH_READS}, {&tiles[i][j], FILCH_WRITES}};
      spawn_work(&all, 1, uses, 3);
    }
  }
  cr_assert_eq(filch_group_wait(&all, NULL), FILCH_OK);
}
GRAPH(wavefront, 3600, 119, "work_as_task", "group", 3600)

static void readers_between_writers(void *unused) {
  filch_group all;
  filch_group_init(&all);
  spawn_work(&all, 2, &(filch_access){unused, FILCH_WRITES}, 1);
  for (int64_t units = 5; units > 0; units--) spawn_work(&all, units, &(filch_access){unused, FILCH_READS}, 1);
  spawn_work(&all, 3, &(filch_access){unused, FILCH_WRITES}, 1);
  cr_assert_eq(filch_group_wait(&all, NULL), FILCH_OK);
}
GRAPH(readers_between_writers, 2 + 15 + 3, 2 + 5 + 3, "work_as_task", "group", 7)

static int job(void *unused) {
  work_for(1);
  filch_parallel_for(0, 8, 2, unit_each, unused);
  return 0;
}

static void jobs(void *unused) {
  filch_pool *pool = NULL;
  filch_future *first = NULL;
  cr_assert_eq(filch_pool_create(&(filch_pool_config){.workers = filch_worker_count(), .queue_capacity = 2}, &pool),
               FILCH_OK);
  cr_assert_eq(filch_pool_submit(pool, job, unused, &first), FILCH_OK);
  cr_assert_eq(filch_future_wait(first, NULL), FILCH_OK);
  filch_future_release(first);
  for (int i = 0; i < 9; i++) cr_assert_eq(filch_pool_execute(pool, job, unused), FILCH_OK);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  work_for(1);
}
GRAPH(jobs, 91, 7, "job", "job", 10)

static void fib_of_30(void *unused) {
  (void)unused;
  cr_assert_eq(fib(30), 832040);
}

Test(graphs, every_spawn_of_fib_is_counted) { expect_on(2, fib_of_30, (expectation){0, 0, "fib", "task", 1346268}); }

static void stolen(void *unused) {
  run_on_thief(tree, unused);
  work_for(4);
}

Test(graphs, stolen_work_is_charged_to_its_thief) {
  json_object *const profile = profile_on_workers(2, stolen, NULL);
  cr_assert_eq(units_at(profile, "span_ns"), 35);
  json_object *const thief = find_named(profile, "workers", "worker 1");
  cr_assert_geq(number_at(thief, "steals"), 1);
  cr_assert_geq(units_at(thief, "working_ns"), 31);
  json_object_put(profile);
}

static void sizes(void *unused) {
  (void)unused;
  filch_task(work_for) task;
  for (int i = 0; i < 5; i++) {
    filch_spawn(work_for, &task, i < 2 ? 1 : 0);
    filch_sync(work_for, &task);
  }
}

Test(graphs, sizes_fall_in_their_buckets) {
  json_object *const profile = profile_on_workers(1, sizes, NULL);
  json_object *const histogram = json_object_object_get(find_named(profile, "sites", "work_for"), "histogram");
  const size_t last = json_object_array_length(json_object_object_get(profile, "histogram_bounds_ns"));
  int64_t shorter = 0;
  for (size_t i = 0; i < last; i++) shorter += json_object_get_int64(json_object_array_get_idx(histogram, i));
  cr_assert_eq(shorter, 3);
  cr_assert_eq(json_object_get_int64(json_object_array_get_idx(histogram, last)), 2);
  json_object_put(profile);
}

static bool splits_on_demand(json_object *profile) {
  const bool is_set = json_object_get_boolean(json_object_object_get(profile, "splits_on_demand"));
  json_object_put(profile);
  return is_set;
}

static void ask_for_demand(void *unused) {
  (void)unused;
  (void)filch_wants_tasks();
}

static void skip_chunk(size_t begin, size_t end, void *unused) { (void)begin, (void)end, (void)unused; }

static void loop_with_grain(void *grain) { filch_parallel_for(0, 100, *(size_t *)grain, skip_chunk, NULL); }

Test(graphs, only_a_profile_that_saw_demand_says_so) {
  cr_assert(splits_on_demand(profile_on_workers(2, loop_with_grain, &(size_t){FILCH_AUTO_GRAIN})));
  cr_assert_not(splits_on_demand(profile_on_workers(2, loop_with_grain, &(size_t){10})));
  cr_assert(splits_on_demand(profile_on_workers(1, ask_for_demand, NULL)));
  cr_assert(splits_on_demand(profile_on_workers(2, ask_for_demand, NULL)));
  cr_assert_not(splits_on_demand(profile_on_workers(2, join, NULL)));
}

static int compare_slowly(const void *left, const void *right, void *unused) {
  (void)unused;
  work_for(1);
  return *(const int *)left - *(const int *)right;
}

static void sort(void *unused) {
  enum { COUNT = 4096 };
  int keys[COUNT];
  for (int i = 0; i < COUNT; i++) keys[i] = (COUNT - 1 - i) * 2531 % COUNT;
  cr_assert_eq(filch_parallel_sort(keys, COUNT, sizeof *keys, compare_slowly, unused), FILCH_OK);
}

Test(graphs, a_sort_is_cut_as_if_for_many_workers) {
  json_object *const profile = profile_on_workers(1, sort, NULL);
  cr_assert_gt(units_at(profile, "work_ns"), 32 * units_at(profile, "span_ns"));
  cr_assert(splits_on_demand(profile));
}
