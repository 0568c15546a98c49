/* Allocations and thread starts that fail, and threads that are held at a race point. */
#include <errno.h>

#include "deque/race_point.h"
#include "tests/pool/fixture.h"

static atomic_int calls_until_fault; /* 0 for never. */
static atomic_bool are_threads_refused;
static atomic_int refusals;

static bool is_refused(void) {
  if (calls_until_fault == 0 || --calls_until_fault != 0) return false;
  refusals++;
  return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*entry)(void *), void *argument);

void *__wrap_malloc(size_t size) { return is_refused() ? NULL : __real_malloc(size); }
void *__wrap_calloc(size_t count, size_t size) { return is_refused() ? NULL : __real_calloc(count, size); }
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return is_refused() ? NULL : __real_aligned_alloc(alignment, size);
}
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*entry)(void *), void *argument) {
  refusals += are_threads_refused;
  return are_threads_refused || is_refused() ? EAGAIN : __real_pthread_create(thread, attributes, entry, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static _Atomic(const char *) trap_name;
static gate trap = GATE_CLOSED;

/* Holds the first thread to reach the trap. */
void filch_race_point(const char *name) {
  const char *wanted = trap_name;
  if (wanted != NULL && strcmp(name, wanted) == 0 && atomic_compare_exchange_strong(&trap_name, &wanted, NULL)) {
    wait_at_gate(&trap);
  }
}

Test(fault, create_unwinds_from_each_failure) {
  for (int k = 1;; k++) {
    filch_pool *pool = NULL;
    refusals = 0;
    calls_until_fault = k;
    const filch_status status = filch_pool_create(&(filch_pool_config){.workers = 3, .pinning = FILCH_PIN_OFF}, &pool);
    calls_until_fault = 0;
    if (status == FILCH_OK) {
      cr_assert_eq(run_in(pool, run_probe, &(probe){0}), FILCH_OK);
      cr_assert_eq(finish(pool).threads, 3);
      if (refusals == 0) break;
    } else {
      cr_assert((status == FILCH_NO_MEMORY || status == FILCH_NO_THREAD) && pool == NULL && refusals == 1);
    }
    AWAIT(count_worker_threads() == 0);
  }
}

Test(fault, a_submit_without_memory_loses_nothing) {
  for (int policy = 0; policy <= 1; policy++) {
    gate busy = GATE_CLOSED;
    filch_pool *const pool = create_busy_pool(&busy, policy ? 16 : 99, policy ? FILCH_FULL_DISCARD_OLDEST : 0);
    probe jobs[17] = {0};
    fill(pool, jobs, 16);
    for (int k = 1; k <= 2; k++) { /* The future, and then a larger ring. */
      calls_until_fault = k;
      const filch_status status = submit_probe(pool, &jobs[16]);
      cr_assert(status == FILCH_NO_MEMORY && is_untouched(&jobs[16]));
    }
    calls_until_fault = 1;
    const filch_status status = filch_pool_map(pool, run_probe, &jobs[16], 1, sizeof *jobs, NULL, NULL);
    cr_assert_eq(status, FILCH_NO_MEMORY);
    latch_open(&busy.exit);
    expect_ends(jobs, 16, FILCH_OK);
    cr_assert_eq(finish(pool).submitted, 17);
  }
}

Test(fault, a_pool_that_cannot_grow_runs_every_job_and_grows_later) {
  filch_pool *const pool = create_pool((filch_pool_config){.max_workers = 4, .idle_ns = 1});
  AWAIT(workers_rest());
  gate first = GATE_CLOSED;
  occupy(pool, &first, 1);
  are_threads_refused = true;
  probe jobs[50] = {0};
  fill(pool, jobs, 50);
  latch_open(&first.exit);
  expect_ends(jobs, 50, FILCH_OK);
  cr_assert(refusals > 0 && stats_of(pool).threads == 1);
  are_threads_refused = false;
  gate second = GATE_CLOSED;
  occupy(pool, &second, 4);
  latch_open(&second.exit);
  finish(pool);
}

Test(fault, the_next_submit_tries_again_while_the_only_worker_is_still_blocked) {
  filch_pool *const pool = create_pool((filch_pool_config){.max_workers = 2});
  AWAIT(workers_rest());
  gate busy = GATE_CLOSED;
  occupy(pool, &busy, 1);
  probe jobs[2] = {0};
  are_threads_refused = true;
  fill(pool, &jobs[0], 1);
  are_threads_refused = false;
  cr_assert_eq(refusals, 1);
  fill(pool, &jobs[1], 1);
  expect_ends(jobs, 2, FILCH_OK);
  latch_open(&busy.exit);
  finish(pool);
}

Test(fault, a_failed_start_hands_its_job_to_a_worker_that_has_parked_meanwhile) {
  filch_pool *const pool = create_pool((filch_pool_config){.max_workers = 2});
  AWAIT(workers_rest());
  gate busy = GATE_CLOSED;
  occupy(pool, &busy, 1);
  trap_name = "wake: about to start a thread";
  submitter first = {0};
  start_submitter(&first, pool);
  AWAIT(trap.arrivals == 1);
  latch_open(&busy.exit);
  AWAIT(stats_of(pool).completed == 2 && workers_rest());
  probe second = {0};
  fill(pool, &second, 1); /* This wakes nobody, since the thread to come counts as searching. */
  are_threads_refused = true;
  latch_open(&trap.exit);
  expect_ends(&second, 1, FILCH_OK);
  cr_assert_eq(join_submitter(&first), FILCH_OK);
  expect_ends(&first.job, 1, FILCH_OK);
  finish(pool);
}

Test(fault, a_worker_that_is_woken_as_it_retires_stays) {
  filch_pool *const pool = create_pool((filch_pool_config){.max_workers = 2, .idle_ns = 1});
  AWAIT(workers_rest());
  gate busy = GATE_CLOSED;
  occupy(pool, &busy, 1);
  trap_name = "park: idle for long";
  cr_assert_eq(run_in(pool, run_probe, &(probe){0}), FILCH_OK);
  AWAIT(trap.arrivals == 1);
  probe job = {0};
  fill(pool, &job, 1);
  latch_open(&trap.exit);
  expect_ends(&job, 1, FILCH_OK);
  latch_open(&busy.exit);
  finish(pool);
}

static atomic_bool is_destroyed;

static void *destroy_pool(void *pool) {
  REQUIRE(filch_pool_destroy(pool) == FILCH_OK);
  is_destroyed = true;
  return NULL;
}

Test(fault, destroy_waits_for_a_submitter_whose_job_has_already_ended) {
  gate busy = GATE_CLOSED;
  filch_pool *const pool = create_busy_pool(&busy, 1, FILCH_FULL_BLOCK);
  trap_name = "pool: about to post";
  submitter slow = {0};
  start_submitter(&slow, pool);
  AWAIT(trap.arrivals == 1);
  latch_open(&busy.exit);
  cr_assert_eq(filch_pool_wait(pool), FILCH_OK);
  pthread_t destroyer;
  cr_assert_eq(pthread_create(&destroyer, NULL, destroy_pool, pool), 0);
  AWAIT(workers_rest());
  cr_assert(!is_destroyed);
  latch_open(&trap.exit);
  pthread_join(destroyer, NULL);
  cr_assert_eq(join_submitter(&slow), FILCH_OK);
  expect_ends(&slow.job, 1, FILCH_OK);
}
