/* Making a pool, waiting for it, and shutting it down. */
#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/pool/sizing.h"
#include "runtime/pool/state.h"
#include "runtime/pool/worker_threads.h"

enum { DEFAULT_CAPACITY = 1024 };
#define DEFAULT_IDLE_NS INT64_C(60000000000)

/* The other number has the last word, so that no config is valid on one machine and not on another. */
static filch_status count_all_cpus(filch_pool_config *config) {
  if (config->workers != FILCH_ALL_CPUS && config->max_workers != FILCH_ALL_CPUS) return FILCH_OK;
  const filch_placement_request request = {
      .counts_every_cpu = true, .cpus = config->cpus, .cpu_count = config->cpu_count, .pinning = FILCH_PIN_OFF};
  size_t cpus = 0;
  const filch_status status = filch_pool_count_workers(&request, &cpus);
  if (config->workers == FILCH_ALL_CPUS) {
    config->workers = config->max_workers != 0 && config->max_workers < cpus ? config->max_workers : cpus;
  }
  if (config->max_workers == FILCH_ALL_CPUS) config->max_workers = config->workers > cpus ? config->workers : cpus;
  return status;
}

/* The runtime checks the rest. */
static filch_status complete_config(filch_pool_config *config) {
  if ((uint32_t)config->when_full > FILCH_FULL_DISCARD_OLDEST) return FILCH_BAD_POLICY;
  if (config->max_workers != 0 && config->max_workers < config->workers) return FILCH_BAD_MAX_WORKERS;
  if (config->idle_ns < 0) return FILCH_BAD_IDLE_TIME;
  if (config->queue_capacity == 0) config->queue_capacity = DEFAULT_CAPACITY;
  if (config->idle_ns == 0) config->idle_ns = DEFAULT_IDLE_NS;
  if (config->max_workers == 0) config->max_workers = config->workers;
  if (config->max_workers != 0 && config->workers == 0) config->workers = 1;
  if (config->pinning == FILCH_PIN_AUTO && config->cpus == NULL) config->pinning = FILCH_PIN_OFF;
  return FILCH_OK;
}

static bool may_grow(const filch_pool *pool) {
  return atomic_load_explicit(&pool->places.thread_count, memory_order_relaxed) < pool->runtime->workers_made;
}

filch_status filch_pool_create_sized(const filch_pool_config *config, size_t config_size, filch_pool **pool) {
  if (pool == NULL) return FILCH_NULL_ARGUMENT;
  *pool = NULL;
  filch_pool_config own;
  filch_status status = filch_read_config(&own, sizeof own, config, config_size);
  if (status == FILCH_OK) status = count_all_cpus(&own);
  if (status == FILCH_OK) status = complete_config(&own);
  if (status != FILCH_OK) return status;

  filch_pool *const made = aligned_alloc(alignof(filch_pool), sizeof *made);
  if (made == NULL) return FILCH_NO_MEMORY;
  memset(made, 0, sizeof *made);
  made->config = own;
  atomic_init(&made->memory_references, 1);
  made->fork_generation = filch_fork_generation();
  status = filch_places_start(made);
  if (status == FILCH_OK) {
    /* Without a starter, the pool still works. */
    if (may_grow(made)) (void)filch_placement_add_starter(&made->runtime->placement);
    *pool = made;
  } else {
    free(made);
  }
  return status;
}

static filch_status check_may_wait(const filch_pool *pool) {
  const filch_status status = filch_pool_check(pool);
  return status == FILCH_OK && filch_is_inside(pool) ? FILCH_WOULD_DEADLOCK : status;
}

/* Under the head lock. A fiber waits as a thread does, so that its locks survive. False at the deadline. */
static bool sleep_as_thread(filch_pool *pool, filch_deadline deadline) {
  filch_fiber *const fiber = filch_self.fiber;
  filch_self.fiber = NULL;
  const filch_status status = filch_wait_queue_wait(&pool->idle_waiters, &pool->queue.head_lock, deadline, false);
  filch_self.fiber = fiber;
  return status == FILCH_OK;
}

static bool await_idleness(filch_pool *pool, filch_deadline deadline) {
  const bool was_working = filch_pause_work();
  filch_lock_acquire(&pool->queue.head_lock);
  const bool is_idle = filch_pool_is_idle(pool) || sleep_as_thread(pool, deadline);
  filch_lock_release(&pool->queue.head_lock);
  if (was_working && is_idle) filch_strand_join(filch_join_point_take(&pool->join_point));
  filch_resume_work(was_working);
  return is_idle;
}

filch_status filch_pool_wait_until(filch_pool *pool, filch_deadline deadline) {
  const filch_status status = check_may_wait(pool);
  if (status != FILCH_OK) return status;
  filch_pool_retain(pool);
  const bool is_idle = await_idleness(pool, deadline);
  if (is_idle) FILCH_TSAN_ACQUIRE(pool);
  filch_pool_release(pool);
  return is_idle ? FILCH_OK : FILCH_TIMED_OUT;
}

filch_status filch_pool_wait(filch_pool *pool) { return filch_pool_wait_until(pool, FILCH_NO_DEADLINE); }

static bool has_fibers(const filch_pool *pool) {
  return atomic_load_explicit(&pool->fiber_set, memory_order_acquire) != NULL; /* Pairs with its installation. */
}

static void stop_accepting(filch_pool *pool, bool should_stop) {
  FILCH_TSAN_RELEASE(&pool->is_shut_down);
  const uint32_t worker_count = filch_queue_freeze(&pool->queue);
  pool->is_shut_down = true;
  if (should_stop) atomic_store_explicit(&pool->should_stop, true, memory_order_release); /* Pairs with jobs' polls. */
  const filch_wakeup submitter = filch_wait_queue_notify_all(&pool->submitters);
  filch_queue_thaw(&pool->queue, worker_count);
  filch_wake(submitter);
  if (has_fibers(pool)) filch_fibers()->shut_down(pool);
  FILCH_RACE_POINT("pool: shut down");
}

filch_status filch_pool_shutdown(filch_pool *pool) {
  const filch_status status = filch_pool_check(pool);
  if (status != FILCH_OK) return status;
  filch_pool_retain(pool);
  stop_accepting(pool, false);
  filch_pool_release(pool);
  return FILCH_OK;
}

/* Workers that find a job meanwhile cancel it too. */
static bool cancel_next(filch_pool *pool) {
  filch_runner runner = {.pool = pool, .outcome = FILCH_CANCELLED};
  filch_lock_acquire(&pool->queue.head_lock);
  const bool has_job = filch_queue_pop(&pool->queue, &runner.entry);
  if (has_job) filch_runner_activate(&runner);
  filch_pool_unlock_head(pool);
  if (has_job) filch_runner_run_to_end(&runner);
  return has_job && !filch_pool_is_inherited(pool);
}

filch_status filch_pool_shutdown_now(filch_pool *pool) {
  const filch_status status = filch_pool_check(pool);
  if (status != FILCH_OK) return status;
  filch_pool_retain(pool);
  stop_accepting(pool, true);
  while (cancel_next(pool)) continue;
  filch_pool_release(pool);
  return FILCH_OK;
}

bool filch_pool_should_stop(const filch_pool *pool) {
  /* Pairs with stop_accepting. */
  if (pool == NULL || !atomic_load_explicit(&pool->should_stop, memory_order_acquire)) return false;
  FILCH_TSAN_ACQUIRE(&pool->is_shut_down);
  return true;
}

/* ---- Destroying ---- */

static void release_memory(filch_pool *pool) {
  FILCH_TSAN_RELEASE(&pool->memory_references);
  /* Pairs with the other holders' releases, so that their use comes before the free. */
  if (atomic_fetch_sub_explicit(&pool->memory_references, 1, memory_order_acq_rel) != 1) return;
  FILCH_TSAN_ACQUIRE(&pool->memory_references);
  const bool was_working = filch_pause_work();
  if (has_fibers(pool)) filch_fibers()->free_fibers(pool);
  filch_places_free(pool);
  free(pool);
  filch_resume_work(was_working);
}

/* In `thread_references`. From then on they are released under the head lock, with a notification. */
#define DESTROYER_WAITS (UINT32_C(1) << 31)

void filch_pool_release(filch_pool *pool) {
  if (filch_pool_is_inherited(pool)) return;
  if (filch_suspendable_fiber() != NULL) {
    release_memory(pool);
    return;
  }
  _Atomic uint32_t *const references = &pool->thread_references;
  for (uint32_t count = atomic_load_explicit(references, memory_order_relaxed); (count & DESTROYER_WAITS) == 0;) {
    /* Pairs with the destroyer's look. */
    if (atomic_compare_exchange_weak_explicit(references, &count, count - 1, memory_order_release,
                                              memory_order_relaxed))
      return;
  }
  filch_lock_acquire(&pool->queue.head_lock);
  atomic_fetch_sub_explicit(references, 1, memory_order_relaxed);
  filch_pool_unlock_head(pool);
}

/* The pool is idle, so each unlock notifies its idle waiters. */
static void await_threads(filch_pool *pool) {
  filch_lock_acquire(&pool->queue.head_lock);
  /* Pairs with releasing. */
  while ((atomic_fetch_or_explicit(&pool->thread_references, DESTROYER_WAITS, memory_order_acquire) &
          ~DESTROYER_WAITS) != 0) {
    (void)sleep_as_thread(pool, FILCH_NO_DEADLINE);
  }
  filch_lock_release(&pool->queue.head_lock);
}

filch_status filch_pool_destroy(filch_pool *pool) {
  if (pool == NULL) return FILCH_OK;
  const filch_status status = check_may_wait(pool);
  if (status != FILCH_OK) return status;
  stop_accepting(pool, false);
  (void)await_idleness(pool, FILCH_NO_DEADLINE);
  await_threads(pool);
  /* Whoever ended the last job, or released the last reference, may still hold a lock. */
  filch_queue_thaw(&pool->queue, filch_queue_freeze(&pool->queue));
  FILCH_TSAN_ACQUIRE(pool);
  if (has_fibers(pool)) filch_fibers()->stop_threads(pool);
  filch_places_stop(pool);
  release_memory(pool);
  return FILCH_OK;
}
