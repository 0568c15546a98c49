#include <filch/fiber.h>
#include <filch/filch.h>
#include <stdio.h>
#include <stdlib.h>

static void expect(bool holds, int line) {
  if (holds) return;
  (void)fprintf(stderr, "line %d does not hold\n", line);
  abort();
}
#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == FILCH_OK)

_Static_assert(FILCH_MAX_WORKERS >= 4096 && FILCH_MAX_CALLERS >= 1024 && FILCH_POOL_BUCKETS == 40, "limits");
_Static_assert(FILCH_MIN_STACK_SIZE <= 65536 && FILCH_MAX_STACK_SIZE >> 30 >= 64, "stack sizes");
_Static_assert(FILCH_PIN_AUTO == 0 && FILCH_PIN_ON == 1 && FILCH_PIN_OFF == 2, "pinnings");
_Static_assert(FILCH_FULL_BLOCK == 0 && FILCH_FULL_REJECT == 1 && FILCH_FULL_CALLER_RUNS == 2 &&
                   FILCH_FULL_DISCARD == 3 && FILCH_FULL_DISCARD_OLDEST == 4,
               "policies");
_Static_assert(FILCH_PRIORITY_LOW < 0 && FILCH_PRIORITY_NORMAL == 0 && FILCH_PRIORITY_HIGH == 1, "priorities");
_Static_assert(sizeof(filch_group) == 1024, "callers allocate groups");

static void statuses(void) {
  static const filch_status in_order[] = {FILCH_OK,
                                          FILCH_NO_MEMORY,
                                          FILCH_NO_THREAD,
                                          FILCH_NULL_ARGUMENT,
                                          FILCH_BAD_WORKER_COUNT,
                                          FILCH_BAD_CPU,
                                          FILCH_BAD_PINNING,
                                          FILCH_BAD_STACK_SIZE,
                                          FILCH_UNKNOWN_OPTION,
                                          FILCH_TOO_MANY_CALLERS,
                                          FILCH_IN_USE,
                                          FILCH_FORKED,
                                          FILCH_FAILED,
                                          FILCH_CANCELLED,
                                          FILCH_REJECTED,
                                          FILCH_DISCARDED,
                                          FILCH_TIMED_OUT,
                                          FILCH_PENDING,
                                          FILCH_TOO_LATE,
                                          FILCH_SHUT_DOWN,
                                          FILCH_WOULD_DEADLOCK,
                                          FILCH_BAD_POLICY,
                                          FILCH_BAD_PRIORITY,
                                          FILCH_BAD_MAX_WORKERS,
                                          FILCH_BAD_IDLE_TIME,
                                          FILCH_BAD_ESTIMATE,
                                          FILCH_CANNOT_WRITE,
                                          FILCH_INTERRUPTED,
                                          FILCH_CLOSED,
                                          FILCH_TOO_MANY_FIBERS,
                                          FILCH_NO_STACK,
                                          FILCH_NO_DESCRIPTOR,
                                          FILCH_BAD_DESCRIPTOR,
                                          FILCH_BAD_CAPACITY};
  for (size_t i = 0; i < sizeof in_order / sizeof *in_order; i++) {
    EXPECT((size_t)in_order[i] == i && filch_status_string(in_order[i])[0] != '\0');
  }
}

static int square(int n) { return n * n; }
FILCH_TASK(int, square, int);

static void increment(void *counter) { ++*(_Atomic int *)counter; }
FILCH_VOID_TASK(increment, void *);

static void expect_context(void *value) { EXPECT(filch_context_get() == value); }

static void tasks(void *counter) {
  filch_task(square) valued;
  filch_task(increment) plain;
  filch_spawn(square, &valued, 3);
  filch_spawn_if(filch_wants_tasks(), increment, &plain, counter);
  filch_sync(increment, &plain);
  EXPECT(filch_sync(square, &valued) == 9);
  const filch_function function = increment;
  filch_join(function, counter, function, counter);
  filch_call_with_host_masks(function, counter);
  filch_context_run(counter, expect_context, counter);
  EXPECT(filch_worker_index() < filch_worker_count() && filch_slot() < filch_slot_count() &&
         filch_slot() != FILCH_NO_SLOT);
}

static void count_worker(size_t index, void *counter) {
  if (index > 0) increment(counter);
}

static void runtimes(void) {
  _Atomic int calls = 0;
  const filch_worker_hook hook = count_worker;
  const filch_pinning pinning = FILCH_PIN_OFF;
  const filch_runtime_config config = {.workers = 2,
                                       .cpus = NULL,
                                       .cpu_count = 0,
                                       .pinning = pinning,
                                       .fenced = 1,
                                       .stack_size = 1 << 20,
                                       .on_worker_start = hook,
                                       .on_worker_stop = hook,
                                       .hook_context = (void *)&calls};
  filch_runtime *runtime = NULL;
  OK(filch_runtime_create(&config, &runtime));
  OK(filch_runtime_run(runtime, tasks, (void *)&calls));
  char text[8];
  EXPECT(filch_runtime_describe(runtime, text, sizeof text) > sizeof text);
  const filch_counters before = filch_counters_read(runtime);
  filch_counters after;
  filch_counters_read_sized(runtime, &after, sizeof after);
  EXPECT(after.steals >= before.steals && after.failed_steals >= before.failed_steals &&
         after.sleeps >= before.wakeups && after.heavy_fences == 0);
  OK(filch_runtime_destroy(runtime));
  EXPECT(calls == 6);
  OK(filch_runtime_create_sized(&config, sizeof config.workers, &runtime));
  OK(filch_runtime_destroy(runtime));
}

static void count_indices(size_t begin, size_t end, void *total) { *(_Atomic size_t *)total += end - begin; }

static void count_cells(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *total) {
  count_indices(0, (row_end - row_begin) * (column_end - column_begin), total);
}

static int fail_from_seven(size_t index, void *context) { return index >= 7 && context == NULL ? 5 : 0; }

static void add_indices(size_t begin, size_t end, void *sum, void *outputs) {
  for (size_t i = begin; i < end; i++) *(size_t *)sum += i;
  (void)outputs;
}

static void write_sums(size_t begin, size_t end, void *sum, void *outputs) {
  for (size_t i = begin; i < end; i++) ((size_t *)outputs)[i] = *(size_t *)sum += i;
}

static void add_sums(void *left, void *right, void *outputs) {
  *(size_t *)left += *(size_t *)right;
  (void)outputs;
}

static int descending(const void *left, const void *right, void *context) {
  (void)context;
  return (*(const size_t *)left < *(const size_t *)right) - (*(const size_t *)left > *(const size_t *)right);
}

static void algorithms(void) {
  const filch_loop_body body = count_indices;
  const filch_tile_body tile = count_cells;
  const filch_try_body attempt = fail_from_seven;
  const filch_fold fold = add_indices;
  const filch_merge merge = add_sums;
  const filch_compare compare = descending;
  _Atomic size_t total = 0;
  filch_parallel_for(0, 100, FILCH_AUTO_GRAIN, body, (void *)&total);
  filch_parallel_for_2d(4, 5, 2, filch_threshold("api grain", 2), tile, (void *)&total);
  EXPECT(total == 120);
  size_t index = 0;
  int error = 0;
  EXPECT(filch_parallel_try(0, 100, 1, attempt, NULL, &index, &error) == FILCH_FAILED && index == 7 && error == 5);
  size_t sums[2] = {0, 0};
  size_t prefixes[10];
  OK(filch_parallel_reduce(0, 10, 3, &sums[0], sizeof *sums, fold, merge, NULL));
  OK(filch_parallel_scan(0, 10, 3, &sums[1], sizeof *sums, fold, merge, write_sums, prefixes));
  OK(filch_parallel_sort(prefixes, 10, sizeof *prefixes, compare, NULL));
  EXPECT(sums[0] == 45 && sums[1] == 45 && prefixes[0] == 45 && prefixes[1] == 36);
}

static int give_back(void *value) { return *(int *)value; }
static void increment_through(void *counter) { increment(*(void **)counter); }

static void groups(void) {
  const filch_group_task task = give_back;
  const filch_group_cleanup clean_up = increment_through;
  _Atomic int skipped = 0;
  int error = 0;
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, task, &(int){4}, sizeof(int));
  EXPECT(filch_group_wait(&group, &error) == FILCH_FAILED && error == 4);
  filch_group_cancel(&group);
  filch_group_spawn_with_cleanup(&group, task, clean_up, &(void *){(void *)&skipped}, sizeof(void *));
  EXPECT(filch_group_is_cancelled(&group) && filch_group_wait(&group, NULL) == FILCH_CANCELLED && skipped == 1);
}

static void before(void *argument, void *counter) {
  if (argument != NULL) increment(counter);
}
static void after(void *argument, int error, void *counter) { before(error >= 0 ? argument : NULL, counter); }

static void completed(filch_status outcome, int error, void *counter) {
  if (outcome == FILCH_FAILED && error == 3) increment(counter);
}

static int receive(size_t index, filch_status outcome, int error, void *items) {
  return outcome != FILCH_OK || error != ((int *)items)[index];
}

static void futures(filch_pool *pool, void *counter) {
  const filch_job job = give_back;
  const filch_completion completion = completed;
  const filch_deadline deadline = filch_deadline_after(INT64_C(60000000000));
  const filch_priority priority = FILCH_PRIORITY_HIGH;
  const filch_job_options options = {.priority = priority, .never_wait = 1, .deadline = deadline, .clean_up = NULL};
  int three = 3;
  int error = 0;
  filch_future *all[3];
  OK(filch_pool_submit(pool, job, &three, &all[0]));
  OK(filch_pool_submit_with(pool, job, &three, &options, &all[1]));
  OK(filch_pool_submit_sized(pool, job, &three, &options, sizeof options, &all[2]));
  OK(filch_pool_execute(pool, job, &three));
  OK(filch_future_on_completion(all[0], completion, counter));
  EXPECT(filch_future_wait(all[0], &error) == FILCH_FAILED && error == 3);
  EXPECT(filch_future_wait_until(all[1], FILCH_NO_DEADLINE, NULL) == FILCH_FAILED);
  OK(filch_pool_wait_until(pool, deadline));
  EXPECT(filch_future_poll(all[2], NULL) == FILCH_FAILED && filch_future_cancel(all[2]) == FILCH_TOO_LATE);
  for (size_t i = 0; i < 3; i++) filch_future_release(all[i]);
}

static void inspect(filch_pool *pool) {
  filch_pool_stats stats;
  OK(filch_pool_snapshot_sized(pool, &stats, sizeof stats));
  OK(filch_pool_snapshot(pool, &stats));
  EXPECT(stats.threads >= 1 && stats.peak_queued >= 1 && stats.submitted == 6 && stats.completed == 2 &&
         stats.failed == 4);
  EXPECT(stats.active + stats.queued + stats.blocked + stats.discarded + stats.cancelled + stats.rejected +
             stats.caller_ran + stats.overflowed ==
         0);
  uint64_t timings = 0;
  for (size_t i = 0; i < FILCH_POOL_BUCKETS; i++) timings += stats.queue_wait[i] + stats.run_time[i];
  filch_straggler straggler = {.job = NULL, .argument = NULL, .is_active = false};
  size_t counts[2] = {1, 1};
  OK(filch_pool_stragglers(pool, &straggler, 1, &counts[0]));
  OK(filch_pool_stragglers_sized(pool, &straggler, sizeof straggler, 1, &counts[1]));
  EXPECT(timings == 12 && counts[0] == 0 && counts[1] == 0);
}

static void pools(void) {
  size_t workers = 0;
  OK(filch_pool_suggest_workers(1, 1.0, 1.0, 1.0, &workers));
  _Atomic int calls = 0;
  const filch_full_policy policy = FILCH_FULL_REJECT;
  const filch_pool_config config = {.workers = workers,
                                    .queue_capacity = FILCH_UNBOUNDED,
                                    .when_full = policy,
                                    .timing = 1,
                                    .max_workers = 3,
                                    .idle_ns = 1000000,
                                    .lazy_start = 1,
                                    .cpus = NULL,
                                    .cpu_count = 0,
                                    .pinning = FILCH_PIN_OFF,
                                    .fenced = 0,
                                    .stack_size = 1 << 20,
                                    .before_job = before,
                                    .after_job = after,
                                    .on_error = after,
                                    .hook_context = (void *)&calls};
  filch_pool *pool = NULL;
  OK(filch_pool_create(&config, &pool));
  futures(pool, (void *)&calls);
  const filch_map_receiver receiver = receive;
  int items[2] = {0, 0};
  OK(filch_pool_map(pool, give_back, items, 2, sizeof *items, receiver, items));
  OK(filch_pool_shutdown(pool));
  OK(filch_pool_wait(pool));
  inspect(pool);
  OK(filch_pool_shutdown_now(pool));
  EXPECT(filch_pool_should_stop(pool) && calls == 14);
  OK(filch_pool_destroy(pool));
}

static int send_one(void *channel) {
  OK(filch_fiber_sleep(1000));
  OK(filch_fiber_yield());
  EXPECT(filch_fiber_wait_fd(-1, 0, 0) == FILCH_BAD_DESCRIPTOR);
  return (int)filch_channel_put(channel, &(int){1}, FILCH_NO_DEADLINE);
}

static void fibers(void) {
  const filch_fiber_config config = {.max_fibers = 10, .stack_size = 1 << 20};
  filch_pool *pool = NULL;
  filch_channel *channel = NULL;
  OK(filch_pool_create_sized(NULL, 0, &pool));
  OK(filch_fiber_configure(pool, &config));
  EXPECT(filch_fiber_configure_sized(pool, &config, sizeof config) == FILCH_IN_USE);
  OK(filch_channel_create(3, sizeof(int), &channel));
  OK(filch_fiber_start(pool, send_one, channel, NULL));
  OK(filch_fiber_start_with(pool, send_one, channel, NULL, NULL));
  OK(filch_fiber_start_sized(pool, send_one, channel, NULL, 0, NULL));
  OK(filch_pool_destroy(pool));
  int item = 0;
  EXPECT(filch_channel_try_put(channel, &item) == FILCH_REJECTED);
  OK(filch_channel_close(channel));
  EXPECT(filch_channel_get(channel, &item, 0) == FILCH_OK && item == 1);
  OK(filch_channel_close_now(channel, NULL));
  EXPECT(filch_channel_get(channel, &item, 0) == FILCH_CLOSED);
  OK(filch_channel_destroy(channel));
}

int main(void) {
  statuses();
  runtimes();
  OK(filch_profile_start("/dev/null"));
  OK(filch_trace_start("/dev/null"));
  algorithms();
  OK(filch_trace_stop());
  OK(filch_profile_stop());
  groups();
  pools();
  fibers();
}
