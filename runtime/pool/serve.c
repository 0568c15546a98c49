#include "runtime/pool/serve.h"

#include "deque/race_point.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/future.h"
#include "runtime/pool/runner.h"

/* A worker that is quicker than its submitter would otherwise leave after every few jobs, and have it post again. */
enum {
  STREAK_TO_LINGER = 4, /* After this many jobs, it looks again a few times before it leaves. */
  STREAK_TO_YIELD = 64, /* After this many it also yields, in case it has the submitter's CPU. */
  MOST_LOOKS = 4,
  LOOK_INTERVAL_NS = 2500
};

/* Ends the runner's job, if it has one, and takes the next, all under one lock. Returns whether it has a job now. */
static bool advance(filch_runner *runner, bool wants_job) {
  filch_pool *const pool = runner->pool;
  filch_lock_acquire(&pool->queue.head_lock);
  const bool had_job = runner->link != NULL;
  if (had_job) filch_runner_count(runner);
  const bool has_job = wants_job && filch_queue_pop(&pool->queue, &runner->entry);
  if (has_job) {
    filch_runner_enlist(runner, FILCH_OK);
  } else if (had_job) {
    filch_runner_dismiss(runner);
  }
  /* This job may block, so those behind it need another worker. */
  const bool must_post = !filch_help_request_is_posted(&pool->request) && !filch_queue_is_empty(&pool->queue);
  filch_pool_release_head(pool);
  FILCH_RACE_POINT("pool: advanced");
  if (must_post) filch_inbox_post(pool->runtime, &pool->request);
  return has_job;
}

static bool linger(filch_runner *runner, uint64_t streak) {
  for (uint32_t look = 0; look < MOST_LOOKS && streak >= STREAK_TO_LINGER; look++) {
    const int64_t end_ns = filch_clock_ns() + LOOK_INTERVAL_NS;
    if (streak >= STREAK_TO_YIELD) filch_cpu_yield();
    while (filch_clock_ns() < end_ns) filch_cpu_relax();
    if (advance(runner, true)) return true;
  }
  return false;
}

void filch_pool_serve(filch_help_request *request) {
  filch_pool *const pool = (filch_pool *)((char *)request - offsetof(filch_pool, request));
  filch_member *const self = filch_self.member;
  filch_runner runner = {.pool = pool, .has_blank_scope = true};
  bool has_job = !filch_pool_is_inherited(pool) && advance(&runner, true);
  for (uint64_t streak = 1; has_job; streak++) {
    const filch_future *const future = runner.entry.future;
    if (future != NULL && future->fiber != NULL) {
      filch_fibers()->begin(future->fiber, &runner);
    } else {
      filch_runner_perform(&runner);
    }
    if (filch_pool_is_inherited(pool)) return; /* The job forked, and the other jobs are the parent's. */
    const bool stays = !filch_inbox_should_give_way(self);
    has_job = advance(&runner, stays) || (stays && linger(&runner, streak));
  }
}
