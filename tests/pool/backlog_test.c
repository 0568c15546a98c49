/* Long queues, from which workers claim jobs in batches. */
#include "tests/pool/fixture.h"

enum { JOBS = 20000, WORKERS = 4 };

static atomic_uchar runs[JOBS];
static atomic_size_t started;

/* Every earlier job has been taken, so only those that other workers hold can have yet to start. */
static int check_turn(void *run) {
  ++*(atomic_uchar *)run;
  REQUIRE(started++ + WORKERS > (size_t)((atomic_uchar *)run - runs));
  return 0;
}

Test(backlog, jobs_start_once_and_in_order_while_snapshots_add_up) {
  const size_t capacities[] = {20, 1024, FILCH_UNBOUNDED};
  for (size_t k = 0; k < 3; k++) {
    filch_pool *const pool =
        create_pool((filch_pool_config){.workers = WORKERS, .queue_capacity = capacities[k], .timing = k == 1});
    started = 0;
    for (size_t i = 0; i < JOBS; i++) {
      REQUIRE(filch_pool_execute(pool, check_turn, &runs[i]) == FILCH_OK);
      if (i % 500 == 0) cr_assert_leq(stats_of(pool).active, WORKERS);
    }
    const filch_pool_stats stats = finish(pool);
    cr_assert(stats.completed == JOBS && stats.peak_queued <= capacities[k]);
    for (size_t i = 0; i < JOBS; i++) REQUIRE(runs[i] == k + 1);
  }
}

static atomic_int next_turn;

static int take_turn(void *turn) {
  *(int *)turn = ++next_turn;
  return 0;
}

Test(backlog, an_urgent_job_and_a_cancel_reach_into_a_batch) {
  gate first = GATE_CLOSED;
  gate second = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&first, 100, FILCH_FULL_REJECT);
  for (int is_cancel = 0; is_cancel <= 1; is_cancel++) {
    gate *const holder = is_cancel ? &second : &first;
    if (is_cancel) occupy(pool, holder, 1);
    gate inside = GATE_CLOSED;
    int turns[11] = {0};
    filch_future *futures[10];
    next_turn = 0;
    cr_assert_eq(filch_pool_execute(pool, wait_at_gate, &inside), FILCH_OK);
    for (size_t i = 0; i < 10; i++) cr_assert_eq(filch_pool_submit(pool, take_turn, &turns[i], &futures[i]), FILCH_OK);
    latch_open(&holder->exit);
    AWAIT(inside.arrivals == 1); /* The worker has opened the ten as a batch. */
    const filch_job_options urgent = {.priority = FILCH_PRIORITY_HIGH};
    cr_assert_eq(is_cancel ? filch_future_cancel(futures[0])
                           : filch_pool_submit_with(pool, take_turn, &turns[10], &urgent, NULL),
                 FILCH_OK);
    latch_open(&inside.exit);
    cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
    for (int i = 0; i < 10; i++) {
      cr_assert_eq(turns[i], is_cancel ? i : i + 2);
      filch_future_release(futures[i]);
    }
    /* A lap of the ring ends the use of priorities, so the next round has a batch again. */
    for (int i = 0; i < 100; i++) cr_assert_eq(run_in(pool, run_probe, &(probe){0}), FILCH_OK);
  }
  finish(pool);
}

static int do_nothing(void *unused) { return unused != NULL; }

static uint64_t resident_kib(void) { return thread_status_number(getpid(), "RssAnon"); }

Test(backlog, a_queue_gives_its_memory_back_though_it_never_empties) {
  enum { BURST = 400000, BURST_KIB = BURST / 16 };
  gate first = GATE_CLOSED;
  gate last = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&first, FILCH_UNBOUNDED, FILCH_FULL_BLOCK);
  const uint64_t before = resident_kib();
  for (int i = 0; i < BURST; i++) REQUIRE(filch_pool_execute(pool, do_nothing, NULL) == FILCH_OK);
  for (int i = 0; i < 10; i++) REQUIRE(filch_pool_execute(pool, wait_at_gate, &last) == FILCH_OK);
  cr_assert_gt(resident_kib(), before + BURST_KIB * 3 / 4);
  latch_open(&first.exit);
  AWAIT(last.arrivals == 1);
  cr_assert_lt(resident_kib(), before + BURST_KIB / 4);
  latch_open(&last.exit);
  finish(pool);
}
