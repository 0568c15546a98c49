#ifndef FILCH_TESTS_FIBER_FIXTURE_H
#define FILCH_TESTS_FIBER_FIXTURE_H

#include <filch/fiber.h>
#include <filch/filch.h>
#include <pthread.h>

#include "tests/support/check.h"
#include "tests/support/latch.h"

#define OK(call) CHECK((call) == FILCH_OK)
#define FOREVER FILCH_NO_DEADLINE

void add_case(const char *name, void (*function)(void));
#define CASE(name)                                                                          \
  static void name(void);                                                                   \
  __attribute__((constructor)) static void register_##name(void) { add_case(#name, name); } \
  static void name(void)

static inline filch_pool *pool_of(size_t workers) {
  filch_pool *pool = NULL;
  OK(filch_pool_create(&(filch_pool_config){.workers = workers}, &pool));
  return pool;
}

static inline filch_channel *channel_of(size_t capacity) {
  filch_channel *channel = NULL;
  OK(filch_channel_create(capacity, sizeof(int), &channel));
  return channel;
}

static inline filch_future *start(filch_pool *pool, filch_job job, void *argument) {
  filch_future *future = NULL;
  OK(filch_fiber_start(pool, job, argument, &future));
  return future;
}

static inline filch_future *submit(filch_pool *pool, filch_job job, void *argument) {
  filch_future *future = NULL;
  OK(filch_pool_submit(pool, job, argument, &future));
  return future;
}

/* What the job returned. */
static inline int finish(filch_future *future) {
  int error = 0;
  const filch_status outcome = filch_future_wait(future, &error);
  CHECK(outcome == (error == 0 ? FILCH_OK : FILCH_FAILED));
  filch_future_release(future);
  return error;
}

static inline int run_in_group(filch_group_task task, void *argument) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, task, (void *)&argument, sizeof argument);
  int error = 0;
  (void)filch_group_wait(&group, &error);
  return error;
}

static inline int do_nothing(void *unused) { return unused != NULL; }

typedef struct local_start {
  filch_job job;
  void *argument;
  pthread_t thread;
  _Atomic enum { NOT_BEGUN, BEGUN_HERE, BEGUN_ELSEWHERE } outcome;
} local_start;

static inline int run_if_local(void *argument) {
  local_start *const shared = argument;
  const filch_job job = pthread_equal(shared->thread, pthread_self()) ? shared->job : do_nothing;
  void *const job_argument = job == shared->job ? shared->argument : NULL;
  shared->outcome = job == shared->job ? BEGUN_HERE : BEGUN_ELSEWHERE;
  return job(job_argument);
}

/* For a fiber. Returns once the new fiber has begun on the same thread. The pool's other workers should be busy. */
static inline filch_future *start_on_this_thread(filch_pool *pool, filch_job job, void *argument) {
  for (;;) {
    local_start attempt = {job, argument, pthread_self(), NOT_BEGUN};
    filch_future *const future = start(pool, run_if_local, &attempt);
    while (attempt.outcome == NOT_BEGUN) OK(filch_fiber_yield());
    if (attempt.outcome == BEGUN_HERE) return future;
    filch_future_release(future);
  }
}

/* Plain jobs that keep workers busy until `may_end` is opened. It must outlive the pool. */
typedef struct blockade {
  latch may_end;
  latch has_begun[4];
  _Atomic size_t begun;
} blockade;

static inline int join_blockade(void *argument) {
  blockade *const all = argument;
  latch_open(&all->has_begun[all->begun++]);
  latch_wait(&all->may_end);
  return 0;
}

static inline void block_workers(filch_pool *pool, size_t count, blockade *all) {
  *all = (blockade){.may_end = LATCH_CLOSED};
  for (size_t i = 0; i < count; i++) {
    all->has_begun[i] = (latch)LATCH_CLOSED;
    OK(filch_pool_execute(pool, join_blockade, all));
    latch_wait(&all->has_begun[i]);
  }
}

/* On a pool of one worker, this proves that every fiber started so far has suspended or ended. */
static inline void let_all_suspend(filch_pool *pool) { CHECK(finish(submit(pool, do_nothing, NULL)) == 0); }

/* Jobs that return their wait's status. */
static inline int sleep_forever(void *unused) { return (int)filch_fiber_sleep(INT64_MAX) + do_nothing(unused); }
static inline int get_one(void *channel) { return (int)filch_channel_get(channel, &(int){0}, FOREVER); }
static inline int put_one(void *channel) { return (int)filch_channel_put(channel, &(int){1}, FOREVER); }

#endif
