/* Giving a pool fibers, and answering its hooks. */
#include <filch/fiber.h>
#include <stdlib.h>

#include "runtime/fiber/fiber_cache.h"
#include "runtime/fiber/wait_queue.h"
#include "runtime/pool/admission.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/runtime.h"
#include "runtime/scheduler/sized.h"

/* Before Linux 6.13 a stack and its guard are two mappings, of the 65,530 that a process may have. */
enum { DEFAULT_MAX_FIBERS = 30000, DEFAULT_STACK_SIZE = 256 * 1024 };

static filch_fiber_set *fibers_of_pool(const filch_pool *pool) {
  return atomic_load_explicit(&pool->fiber_set, memory_order_acquire); /* Pairs with its installation. */
}

static void free_set(filch_fiber_set *set) {
  filch_reactor_destroy(&set->reactor);
  filch_fiber_cache_destroy(set);
  free(set->carriers);
  free(set);
}

/* ---- The pool's hooks ---- */

/* A fiber that began is still on its stack, and its worker returns it. */
static void end(filch_fiber *fiber, filch_future *future) {
  filch_lock_acquire(&future->lock);
  future->fiber = NULL;
  filch_lock_release(&future->lock);
  fiber->has_returned = true;
  filch_fiber_cache_uncount(fiber->set);
  if (!fiber->has_begun) filch_fiber_cache_return(fiber);
}

static void run_ready(filch_pool *pool, uint32_t worker_index) {
  filch_carrier_serve(&fibers_of_pool(pool)->carriers[worker_index]);
}

static bool is_on_fiber(void) { return filch_current_fiber() != NULL; }

static filch_status await(filch_future *future, filch_deadline deadline) {
  filch_fiber *const self = filch_current_fiber();
  filch_status status = FILCH_OK;
  filch_lock_acquire(&future->lock);
  if (!filch_future_is_ready(future)) {
    status = filch_wait_queue_wait(&future->fibers_waiting, &future->lock, deadline, !self->was_interrupted_at_future);
  }
  filch_lock_release(&future->lock);
  self->was_interrupted_at_future |= status == FILCH_INTERRUPTED;
  return status;
}

static void lend_thread(filch_future *future, filch_runner *runner) {
  filch_member *const worker = filch_self.member;
  filch_fiber_set *const set = fibers_of_pool(future->pool);
  const bool was_working = filch_pause_work();
  filch_self_seal(worker); /* As before any work that a worker finds. */
  if (runner != NULL) filch_fiber_begin(future->fiber, runner);
  filch_lock_acquire(&future->lock);
  if (!filch_future_is_ready(future)) {
    filch_wait_queue_wait_serving(&future->fibers_waiting, &future->lock, &set->carriers[worker->worker_index]);
  }
  filch_lock_release(&future->lock);
  filch_resume_work(was_working);
}

static void cancel(filch_fiber *fiber) {
  atomic_store_explicit(&fiber->is_cancelled, true, memory_order_release); /* Pairs with the fiber's look. */
  filch_fiber_notify(fiber);
}

static bool needs_this_thread(const filch_fiber *fiber) {
  const filch_member *const home = atomic_load_explicit(&fiber->home, memory_order_relaxed);
  return home != NULL && home == filch_self.member;
}

static void shut_down(filch_pool *pool) {
  filch_fiber_set *const set = fibers_of_pool(pool);
  filch_lock_acquire(&set->lock);
  set->is_shut_down = true;
  filch_wait_queue_notify_all(&set->starters);
  filch_lock_release(&set->lock);
  if (filch_pool_should_stop(pool)) filch_fiber_cache_notify_all(set);
}

static void close_runtime(filch_pool *pool) {
  filch_fiber_set *const set = fibers_of_pool(pool);
  filch_reactor_stop(&set->reactor); /* First, since it may be waking a worker. */
  filch_pool_workers_stop(pool);
  FILCH_TSAN_ACQUIRE(set);
  free_set(set);
}

static const filch_fiber_hooks hooks = {.begin = filch_fiber_begin,
                                        .end = end,
                                        .run_ready = run_ready,
                                        .run_in_place = filch_fiber_run_in_place,
                                        .is_on_fiber = is_on_fiber,
                                        .wait_mode = filch_fiber_wait_mode,
                                        .lend_thread = lend_thread,
                                        .await = await,
                                        .cancel = cancel,
                                        .needs_this_thread = needs_this_thread,
                                        .notify_all = filch_wait_queue_notify_all,
                                        .shut_down = shut_down,
                                        .close_runtime = close_runtime};

/* ---- Starting ---- */

static filch_fiber_set *make_set(filch_pool *pool, const filch_fiber_config *config) {
  const size_t workers = pool->runtime->worker_places;
  filch_fiber_set *const set = calloc(1, sizeof *set);
  filch_carrier *const carriers = aligned_alloc(alignof(filch_carrier), workers * sizeof *carriers);
  if (set == NULL || carriers == NULL) {
    free(set);
    free(carriers);
    return NULL;
  }
  for (size_t i = 0; i < workers; i++) carriers[i] = (filch_carrier){0};
  set->pool = pool;
  set->max_fibers = config->max_fibers != 0 ? config->max_fibers : DEFAULT_MAX_FIBERS;
  set->stack_size = config->stack_size != 0 ? config->stack_size : DEFAULT_STACK_SIZE;
  set->carriers = carriers;
  return set;
}

static filch_status install_set(filch_pool *pool, const filch_fiber_config *config) {
  if (fibers_of_pool(pool) != NULL) return FILCH_IN_USE;
  filch_fiber_set *const set = make_set(pool, config);
  if (set == NULL) return FILCH_NO_MEMORY;
  const filch_status status = filch_reactor_start(&set->reactor, &pool->runtime->placement);
  if (status == FILCH_OK) {
    atomic_store_explicit(&filch_installed_fiber_hooks, &hooks, memory_order_relaxed);
    filch_fiber_set *none = NULL;
    FILCH_TSAN_RELEASE(set);
    /* Pairs with each load of the set. */
    if (atomic_compare_exchange_strong_explicit(&pool->fiber_set, &none, set, memory_order_release,
                                                memory_order_relaxed))
      return FILCH_OK;
    filch_reactor_stop(&set->reactor);
  }
  free_set(set);
  return status == FILCH_OK ? FILCH_IN_USE : status;
}

filch_status filch_fiber_configure_sized(filch_pool *pool, const filch_fiber_config *config, size_t config_size) {
  filch_fiber_config own;
  filch_status status = filch_pool_check(pool);
  if (status == FILCH_OK) status = filch_read_config(&own, sizeof own, config, config_size);
  if (status != FILCH_OK) return status;
  return filch_stack_size_is_valid(own.stack_size) ? install_set(pool, &own) : FILCH_BAD_STACK_SIZE;
}

static void count_blocked(filch_pool *pool, bool is_arriving) {
  filch_lock_acquire(&pool->queue.head_lock);
  pool->blocked = is_arriving ? pool->blocked + 1 : pool->blocked - 1;
  filch_lock_release(&pool->queue.head_lock);
}

/* The snapshot counts a start that meets the limit as it does a submit that meets a full queue. */
static filch_status take_fiber(filch_fiber_set *set, bool may_wait, filch_deadline deadline, filch_fiber **fiber) {
  filch_pool *const pool = set->pool;
  filch_status status = filch_fiber_cache_take(set, false, deadline, fiber);
  if (status == FILCH_TOO_MANY_FIBERS && may_wait) {
    count_blocked(pool, true);
    status = filch_fiber_cache_take(set, true, deadline, fiber);
    count_blocked(pool, false);
  }
  if (status == FILCH_TOO_MANY_FIBERS || status == FILCH_TIMED_OUT) {
    filch_lock_acquire(&pool->queue.tail_lock);
    pool->rejected++;
    filch_lock_release(&pool->queue.tail_lock);
  }
  return status;
}

static filch_status start(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                          filch_future **future) {
  filch_status status = install_set(pool, &(filch_fiber_config){0});
  if (status != FILCH_OK && status != FILCH_IN_USE) return status;
  filch_fiber_set *const set = fibers_of_pool(pool);
  FILCH_TSAN_ACQUIRE(set);
  filch_full_policy policy = pool->config.when_full;
  if (policy == FILCH_FULL_BLOCK || policy == FILCH_FULL_CALLER_RUNS)
    policy = options->never_wait ? FILCH_FULL_REJECT : FILCH_FULL_BLOCK;
  /* A plain job that waited would hold a worker which the live fibers need. */
  const bool may_wait = policy == FILCH_FULL_BLOCK && (is_on_fiber() || !filch_works_for(pool));
  filch_fiber *fiber = NULL;
  status = take_fiber(set, may_wait, options->deadline != 0 ? options->deadline : FILCH_NO_DEADLINE, &fiber);
  if (status != FILCH_OK) return status;
  status = filch_pool_admit(pool, job, argument, options, policy, fiber, future);
  if (status == FILCH_OK) return FILCH_OK;
  filch_fiber_cache_uncount(set);
  filch_fiber_cache_return(fiber);
  return status;
}

filch_status filch_fiber_start_sized(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                                     size_t options_size, filch_future **future) {
  if (future != NULL) *future = NULL;
  filch_job_options own;
  filch_status status = filch_pool_check_submit(pool, job, options, options_size, &own);
  if (status != FILCH_OK) return status;
  filch_pool_retain(pool);
  status = start(pool, job, argument, &own, future);
  filch_pool_release(pool);
  return status;
}
