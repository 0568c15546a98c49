#include "runtime/pool/admission.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/backpressure.h"
#include "runtime/pool/future.h"
#include "runtime/pool/workers.h"

typedef struct submission {
  filch_entry entry;
  filch_pool *pool;
  filch_priority_ring *ring;
  filch_full_policy policy;
  bool has_reference;
} submission;

/* Each of the next four is entered under the tail lock, and releases it. Once the lock is released and the job has
 * ended, the pool may be destroyed. So whoever needs the pool for longer holds a reference, or an active runner. */

static filch_status refuse(filch_pool *pool, filch_status status) {
  pool->rejected += status == FILCH_REJECTED;
  filch_lock_release(&pool->queue.tail_lock);
  return status;
}

static void unlock_and_notify(filch_pool *pool) {
  FILCH_RACE_POINT("pool: pushed");
  const bool must_notify = filch_pool_must_notify(pool);
  if (must_notify) filch_pool_retain(pool);
  filch_lock_release(&pool->queue.tail_lock);
  if (!must_notify) return;
  FILCH_RACE_POINT("pool: about to post");
  filch_pool_notify(pool);
  filch_pool_release(pool);
}

static filch_status enqueue(const submission *self, bool is_overflow) {
  filch_pool *const pool = self->pool;
  if (!filch_queue_reserve(&pool->queue, self->ring)) return refuse(pool, FILCH_NO_MEMORY);
  if (is_overflow) pool->overflowed++;
  filch_queue_push(&pool->queue, self->ring, &self->entry);
  unlock_and_notify(pool);
  return FILCH_OK;
}

/* The submitter ends one job: it runs or discards the new one, or discards an old one in its favour. */
static filch_status run_or_discard(const submission *self) {
  filch_pool *const pool = self->pool;
  const bool may_evict = self->policy == FILCH_FULL_DISCARD_OLDEST;
  if (may_evict && !filch_queue_reserve(&pool->queue, self->ring)) return refuse(pool, FILCH_NO_MEMORY);
  filch_runner runner = {.pool = pool, .entry = self->entry};
  filch_lock_acquire(&pool->queue.head_lock);
  if (!filch_queue_is_full(&pool->queue, pool->config.queue_capacity)) { /* A worker was quicker. */
    filch_lock_release(&pool->queue.head_lock);
    return enqueue(self, false);
  }
  const bool has_evicted = may_evict && filch_queue_pop_lowest(&pool->queue, self->ring, &runner.entry);
  const bool is_run = self->policy == FILCH_FULL_CALLER_RUNS;
  pool->caller_ran += is_run;
  pool->unqueued += !has_evicted;
  if (has_evicted) filch_queue_push(&pool->queue, self->ring, &self->entry);
  filch_runner_activate(&runner);
  filch_runner_set_fate(&runner, is_run ? FILCH_OK : FILCH_DISCARDED);
  filch_lock_release(&pool->queue.head_lock);
  unlock_and_notify(pool);
  filch_runner_run_inline(&runner);
  return FILCH_OK;
}

/* Under the tail lock. Keeps the pool alive until the submit returns. */
static void retain_pool(submission *self) {
  if (!self->has_reference) filch_pool_retain(self->pool);
  self->has_reference = true;
}

/* Under the tail lock, which it releases meanwhile. A full queue is no reason to turn a job away while some place is
 * idle, since that place is about to take a job and make room. Nobody announces that a place has become busy, so this
 * polls. */
static void let_idle_places_catch_up(submission *self) {
  filch_pool *const pool = self->pool;
  bool may_start_thread = true;
  while (!pool->is_shut_down && filch_queue_is_full(&pool->queue, pool->config.queue_capacity) &&
         filch_places_has_idle(pool, may_start_thread)) {
    const uint32_t removed = pool->queue.removed_seen;
    retain_pool(self);
    filch_lock_release(&pool->queue.tail_lock);
    if (atomic_load_explicit(&pool->places.has_start_failed, memory_order_relaxed)) filch_pool_notify(pool);
    may_start_thread = !atomic_load_explicit(&pool->places.has_start_failed, memory_order_relaxed);
    (void)filch_spin_until(filch_clock_ns() + FILCH_POLL_INTERVAL_NS);
    if (filch_queue_removed(&pool->queue) == removed) filch_cpu_nap(); /* The worker may need this CPU. */
    filch_lock_acquire(&pool->queue.tail_lock);
  }
}

/* FILCH_PENDING if the submitter must wait for room. */
static filch_status attempt(void *context) {
  submission *const self = context;
  filch_pool *const pool = self->pool;
  if (pool->config.timing || filch_fiber_of(&self->entry) != NULL) self->entry.accepted_ns = filch_clock_ns();
  filch_lock_acquire(&pool->queue.tail_lock);
  if (self->policy != FILCH_FULL_BLOCK) let_idle_places_catch_up(self);
  if (pool->is_shut_down) return refuse(pool, FILCH_SHUT_DOWN);
  if (!filch_queue_is_full(&pool->queue, pool->config.queue_capacity)) return enqueue(self, false);
  if (self->policy == FILCH_FULL_REJECT) return refuse(pool, FILCH_REJECTED);
  if (self->policy != FILCH_FULL_BLOCK) return run_or_discard(self);
  if (filch_works_for(pool)) return enqueue(self, true);
  retain_pool(self);
  return refuse(pool, FILCH_PENDING);
}

static filch_status attempt_or_block(submission *self, filch_deadline deadline) {
  filch_status status = attempt(self);
  if (status != FILCH_PENDING) return status;
  status = filch_wait_for_room(self->pool, deadline != 0 ? deadline : FILCH_NO_DEADLINE, attempt, self);
  if (status == FILCH_TIMED_OUT) {
    self->policy = FILCH_FULL_REJECT;
    status = attempt(self);
  }
  return status == FILCH_REJECTED ? FILCH_TIMED_OUT : status;
}

static filch_status admit_observed(submission *self, filch_deadline deadline) {
  filch_path *const start_path = malloc(sizeof *start_path);
  if (start_path == NULL) return FILCH_NO_MEMORY;
  const bool was_working = filch_pause_work();
  *start_path = filch_is_profiling() ? filch_strand_fork() : (filch_path){0};
  self->entry.start_path = start_path;
  FILCH_TSAN_RELEASE(start_path);
  const filch_status status = attempt_or_block(self, deadline);
  if (status != FILCH_OK) free(start_path);
  filch_resume_work(was_working);
  self->entry.start_path = NULL;
  return status; /* NOLINT(clang-analyzer-unix.Malloc): an accepted job's start_path has been copied to the queue. */
}

filch_status filch_pool_admit(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                              filch_full_policy policy, filch_fiber *fiber, filch_future **future) {
  submission self = {.entry = {.job = job,
                               .argument = argument,
                               .clean_up = options->clean_up,
                               .context = filch_self.context,
                               .float_mode = filch_float_mode_get()},
                     .pool = pool,
                     .ring = filch_queue_ring(&pool->queue, options->priority),
                     .policy = policy};
  if (future != NULL || fiber != NULL) {
    self.entry.future = filch_future_create(pool, fiber, future != NULL);
    if (future != NULL) *future = self.entry.future; /* Before the push, since the job may read it or free it. */
    if (self.entry.future == NULL) return FILCH_NO_MEMORY;
  }
  const filch_status status = FILCH_TSAN_IS_WATCHING || filch_is_observed()
                                  ? admit_observed(&self, options->deadline)
                                  : attempt_or_block(&self, options->deadline);
  if (status == FILCH_SHUT_DOWN) FILCH_TSAN_ACQUIRE(&pool->is_shut_down);
  if (self.has_reference) filch_pool_release(pool);
  if (status == FILCH_OK) return FILCH_OK;
  free(self.entry.future);
  if (future != NULL) *future = NULL;
  return status;
}

filch_status filch_pool_check_submit(const filch_pool *pool, filch_job job, const filch_job_options *options,
                                     size_t options_size, filch_job_options *own) {
  filch_status status = job != NULL ? filch_pool_check(pool) : FILCH_NULL_ARGUMENT;
  if (status == FILCH_OK) status = filch_read_config(own, sizeof *own, options, options_size);
  if (status != FILCH_OK) return status;
  return own->priority < FILCH_PRIORITY_LOW || own->priority > FILCH_PRIORITY_HIGH ? FILCH_BAD_PRIORITY : FILCH_OK;
}

filch_status filch_pool_submit_sized(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                                     size_t options_size, filch_future **future) {
  if (future != NULL) *future = NULL;
  filch_job_options own;
  filch_status status = filch_pool_check_submit(pool, job, options, options_size, &own);
  if (status != FILCH_OK) return status;
  filch_full_policy policy = pool->config.when_full;
  if (own.never_wait && (policy == FILCH_FULL_BLOCK || policy == FILCH_FULL_CALLER_RUNS)) policy = FILCH_FULL_REJECT;
  return filch_pool_admit(pool, job, argument, &own, policy, NULL, future);
}
