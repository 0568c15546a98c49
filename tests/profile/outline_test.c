/* What a profile says beside work and span: interruptions, regions, and what it cannot see. */
#include <stdatomic.h>

#include "tests/profile/fixture.h"
#include "tests/support/runtimes.h"

TestSuite(outline, .timeout = 120);

enum { CALLS = 60, CHUNKS = 64, CHUNK_NS = 256 };

/* In every so many calls one chunk takes longer, and it is another chunk each time. */
typedef struct skew {
  size_t period;
  int64_t extra_ns;
  size_t call;
} skew;

static void skewed_chunk(size_t begin, size_t end, void *context) {
  const skew *const own = context;
  const bool is_slow = own->call % own->period == 0 && begin == own->call * 7 % CHUNKS;
  work_for_ns((int64_t)(end - begin) * CHUNK_NS + (is_slow ? own->extra_ns : 0));
}

static void skewed_loops(void *context) {
  for (skew *const own = context; own->call < CALLS; own->call++) filch_parallel_for(0, CHUNKS, 1, skewed_chunk, own);
}

static void expect_skew(size_t period, int64_t extra_ns, bool is_believed) {
  stop_real_time();
  json_object *const profile = profile_on_workers(1, skewed_loops, &(skew){period, extra_ns, 0});
  const int64_t all_extra_ns = (int64_t)(CALLS / period) * extra_ns;
  cr_assert_eq(number_at(profile, "span_ns"), (int64_t)CALLS * CHUNK_NS + (is_believed ? all_extra_ns : 0));
  cr_assert_eq(number_at(profile, "interruptions_ns"), is_believed ? 0 : all_extra_ns);
  cr_assert_eq(number_at(profile, "least_span_ns"), (int64_t)CALLS * CHUNK_NS);
  cr_assert_eq(number_at(profile, "longest_strand_ns"), CHUNK_NS + extra_ns);
  json_object_put(profile);
}

Test(outline, a_rare_slow_chunk_is_an_interruption) { expect_skew(10, 20000, false); }
Test(outline, a_slow_chunk_in_every_call_is_real) { expect_skew(1, 20000, true); }
Test(outline, so_is_one_in_every_third_call) { expect_skew(3, 20000, true); }
Test(outline, and_one_that_is_longer_than_an_interrupt) { expect_skew(10, 200000, true); }

static void chunk(size_t begin, size_t end, void *unused) {
  (void)unused;
  work_for_ns((int64_t)(end - begin) * CHUNK_NS);
}

static void automatic_chunk(size_t begin, size_t end, void *unused) { chunk(begin + 1, end, unused); }
static void inner_loop(void *unused) { filch_parallel_for(0, 8, 1, chunk, unused); }

static void phases(void *unused) {
  work_for_ns(100000);
  inner_loop(unused);
  work_for_ns(1000);
  filch_parallel_for(0, 8, FILCH_AUTO_GRAIN, automatic_chunk, unused);
  work_for_ns(70000);
  filch_join(inner_loop, unused, inner_loop, unused);
}

static bool is_automatic(json_object *profile, const char *site) {
  json_object *const found = find_named(profile, "sites", site);
  cr_assert_not_null(found, "%s", site);
  return json_object_get_boolean(json_object_object_get(found, "automatic"));
}

Test(outline, regions_and_gaps_are_counted_outside_tasks) {
  stop_real_time();
  json_object *const profile = profile_on_workers(1, phases, NULL);
  cr_assert_eq(number_at(profile, "regions"), 3);
  cr_assert_eq(number_at(profile, "broadcasts"), 1);
  cr_assert_eq(number_at(profile, "gaps"), 1);
  cr_assert_eq(number_at(profile, "least_span_ns"), 171000 + CHUNK_NS);
  cr_assert(is_automatic(profile, "automatic_chunk"));
  cr_assert_not(is_automatic(profile, "chunk"));
  json_object_put(profile);
}

static int compare(const void *left, const void *right, void *unused) {
  (void)unused;
  return *(const int *)left - *(const int *)right;
}

static void sort(void *unused) {
  int keys[500];
  for (int i = 0; i < 500; i++) keys[i] = i * 97 % 500;
  (void)filch_parallel_sort(keys, 500, sizeof *keys, compare, unused);
}

Test(outline, the_library_sizes_a_sort) {
  json_object *const profile = profile_on_workers(2, sort, NULL);
  cr_assert(is_automatic(profile, "sort_range") && is_automatic(profile, "merge_runs"));
  json_object_put(profile);
}

FILCH_VOID_TASK(work_for, int64_t);

static void flat_spawns(void *unused) {
  (void)unused;
  filch_task(work_for) tasks[50];
  for (int i = 0; i < 50; i++) filch_spawn(work_for, &tasks[i], i);
  for (int i = 50; i-- > 0;) filch_sync(work_for, &tasks[i]);
}

Test(outline, a_loop_of_spawns_lies_on_one_path) {
  json_object *const profile = profile_on_workers(1, flat_spawns, NULL);
  cr_assert_eq(number_at(profile, "span_spawns"), 50);
  json_object_put(profile);
}

/* The last of a stage's three tasks starts the next stage. */
static filch_group stages;
static atomic_int ended;

static int stage_task(void *unused) {
  const int count = ++ended;
  for (int i = 0; count % 3 == 0 && count < 15 && i < 3; i++) filch_group_spawn(&stages, stage_task, NULL, 0);
  inner_loop(unused);
  return 0;
}

static void counted_stages(void *unused) {
  filch_group_init(&stages);
  for (int i = 0; i < 3; i++) filch_group_spawn(&stages, stage_task, unused, 0);
  (void)filch_group_wait(&stages, NULL);
}

static int nested_group(void *depth) {
  filch_group inner;
  filch_group_init(&inner);
  if (*(const int *)depth > 0) filch_group_spawn(&inner, nested_group, &(int){*(const int *)depth - 1}, sizeof(int));
  return (int)filch_group_wait(&inner, NULL);
}

static void nested_groups(void *depth) { (void)nested_group(depth); }

Test(outline, tasks_that_do_not_wait_for_their_spawns_are_counted) {
  json_object *profile = profile_on_workers(2, counted_stages, NULL);
  cr_assert_eq(number_at(profile, "unjoined_tasks"), 4);
  json_object_put(profile);
  profile = profile_on_workers(2, nested_groups, &(int){3});
  cr_assert_eq(number_at(profile, "unjoined_tasks"), 0);
  json_object_put(profile);
}
