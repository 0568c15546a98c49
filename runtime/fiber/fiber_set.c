/* Giving a pool fibers, and starting one. */
#include <filch/fiber.h>
#include <stdlib.h>

#include "runtime/fiber/assignment.h"
#include "runtime/fiber/carrier.h"
#include "runtime/fiber/carrier_threads.h"
#include "runtime/fiber/fiber.h"
#include "runtime/fiber/fiber_cache.h"
#include "runtime/fiber/future_waits.h"
#include "runtime/fiber/helping.h"
#include "runtime/fiber/hosting.h"
#include "runtime/fiber/syncs.h"
#include "runtime/lifecycle/runtime.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/pool/admission.h"

/* Before Linux 6.13 a stack and its guard are two mappings, of the 65,530 that a process may have. */
enum { DEFAULT_MAX_FIBERS = 30000, DEFAULT_STACK_SIZE = 256 * 1024 };

/* The reactor stops first, since it may be waking a carrier. */
static void stop_set(filch_fiber_set *set) {
  if (set->reactor.thread != NULL) filch_reactor_stop(&set->reactor);
  filch_carriers_stop(set);
}

static void free_set(filch_fiber_set *set) {
  filch_reactor_destroy(&set->reactor);
  filch_fiber_cache_destroy(set);
  filch_carriers_free(set);
  free(set);
}

/* ---- The pool's hooks ---- */

static const void *thread_of(const filch_fiber *fiber) { return fiber->carrier; }

static void shut_down(filch_pool *pool) {
  filch_fiber_set *const set = filch_fiber_set_of(pool);
  filch_lock_acquire(&set->lock);
  set->is_shut_down = true;
  filch_unlock_and_wake(&set->lock, filch_wait_queue_notify_all(&set->starters));
  if (filch_pool_should_stop(pool)) filch_fiber_cache_unpark_all(set);
}

static void stop_threads(filch_pool *pool) {
  filch_fiber_set *const set = filch_fiber_set_of(pool);
  const bool was_working = filch_pause_work();
  FILCH_TSAN_ACQUIRE(set);
  stop_set(set);
  filch_resume_work(was_working);
}

static void free_fibers(filch_pool *pool) { free_set(filch_fiber_set_of(pool)); }

static const filch_fiber_hooks hooks = {.park = filch_fiber_park,
                                        .unpark = filch_fiber_unpark,
                                        .is_interrupted = filch_fiber_is_interrupted,
                                        .thread_of = thread_of,
                                        .has_loan = filch_carrier_has_loan,
                                        .yield_if_due = filch_fiber_yield_if_due,
                                        .begin = filch_assign_from_worker,
                                        .host_turn = filch_host_turn,
                                        .end = filch_fiber_end,
                                        .interrupt = filch_fiber_interrupt,
                                        .await = filch_fiber_await,
                                        .help = filch_fiber_help,
                                        .shut_down = shut_down,
                                        .stop_threads = stop_threads,
                                        .free_fibers = free_fibers};

/* ---- Starting ---- */

static filch_status install_set(filch_pool *pool, const filch_fiber_config *config) {
  if (filch_fiber_set_of(pool) != NULL) return FILCH_IN_USE;
  filch_fiber_set *const set = calloc(1, sizeof *set);
  if (set == NULL) return FILCH_NO_MEMORY;
  set->pool = pool;
  set->max_fibers = config->max_fibers != 0 ? config->max_fibers : DEFAULT_MAX_FIBERS;
  set->stack_size = config->stack_size != 0 ? config->stack_size : DEFAULT_STACK_SIZE;
  filch_status status = filch_reactor_start(&set->reactor, &pool->runtime->placement);
  if (status == FILCH_OK) status = filch_carriers_start(set);
  if (status == FILCH_OK) {
    atomic_store_explicit(&filch_installed_fiber_hooks, &hooks, memory_order_relaxed);
    atomic_store_explicit(&pool->runtime->stand_ins.sleep, filch_sync_sleep, memory_order_relaxed);
    filch_fiber_set *none = NULL;
    FILCH_TSAN_RELEASE(set);
    /* Pairs with filch_fiber_set_of(). */
    if (atomic_compare_exchange_strong_explicit(&pool->fiber_set, &none, set, memory_order_release,
                                                memory_order_relaxed))
      return FILCH_OK;
  }
  stop_set(set);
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

/* A submitter cannot run a fiber. */
static filch_full_policy policy_of(const filch_pool *pool, const filch_job_options *options) {
  const filch_full_policy policy = pool->config.when_full;
  if (policy != FILCH_FULL_BLOCK && policy != FILCH_FULL_CALLER_RUNS) return policy;
  return options->never_wait ? FILCH_FULL_REJECT : FILCH_FULL_BLOCK;
}

static filch_status start(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                          filch_future **future) {
  filch_status status = install_set(pool, &(filch_fiber_config){0});
  if (status != FILCH_OK && status != FILCH_IN_USE) return status;
  filch_fiber_set *const set = filch_fiber_set_of(pool);
  FILCH_TSAN_ACQUIRE(set);
  const filch_full_policy policy = policy_of(pool, options);
  /* A plain job that waited would hold a place which the live fibers need. */
  const bool may_wait = policy == FILCH_FULL_BLOCK && (filch_current_fiber() != NULL || !filch_works_for(pool));
  filch_fiber *fiber = NULL;
  status = take_fiber(set, may_wait, options->deadline != 0 ? options->deadline : FILCH_NO_DEADLINE, &fiber);
  if (status != FILCH_OK) return status;
  fiber->is_from_inside = filch_works_for(pool);
  status = filch_pool_admit(pool, job, argument, options, policy, fiber, future);
  if (status == FILCH_OK) return FILCH_OK;
  filch_lock_acquire(&set->lock);
  filch_unlock_and_wake(&set->lock, filch_fiber_cache_uncount(set));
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
