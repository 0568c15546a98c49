/* Giving a pool fibers, and answering its hooks. */
#include <filch/fiber.h>
#include <stdlib.h>

#include "runtime/fiber/stock.h"
#include "runtime/fiber/waiter.h"
#include "runtime/pool/admission.h"
#include "runtime/pool/future.h"
#include "runtime/scheduler/runtime.h"
#include "runtime/scheduler/sized.h"

/* Before Linux 6.13 a stack and its guard are two mappings, of the 65,530 that a process may have. */
enum { DEFAULT_MAX_FIBERS = 30000, DEFAULT_STACK_SIZE = 256 * 1024 };

static filch_fiber_host *host_of(const filch_pool *pool) {
  return atomic_load_explicit(&pool->fiber_host, memory_order_acquire); /* Pairs with its installation. */
}

static void free_host(filch_fiber_host *host) {
  filch_reactor_destroy(&host->reactor);
  filch_stock_destroy(host);
  free(host->carriers);
  free(host);
}

/* ---- The pool's hooks ---- */

/* A fiber that began is still on its stack, and its worker returns it. */
static void end(filch_fiber *fiber, filch_future *future) {
  filch_lock_acquire(&future->lock);
  future->fiber = NULL;
  filch_lock_release(&future->lock);
  fiber->has_returned = true;
  filch_stock_count_out(fiber->host);
  if (!fiber->has_begun) filch_stock_return(fiber);
}

static void run_ready(filch_pool *pool, uint32_t worker_index) {
  filch_carrier_serve(&host_of(pool)->carriers[worker_index]);
}

static bool is_on_fiber(void) { return filch_current_fiber() != NULL; }

static filch_status await(filch_future *future, filch_deadline deadline) {
  filch_fiber *const self = filch_current_fiber();
  filch_status status = FILCH_OK;
  filch_lock_acquire(&future->lock);
  if (!filch_future_is_ready(future)) {
    status = filch_line_wait(&future->fibers_waiting, &future->lock, deadline, !self->was_interrupted_at_future);
  }
  filch_lock_release(&future->lock);
  self->was_interrupted_at_future |= status == FILCH_INTERRUPTED;
  return status;
}

static void lend_thread(filch_future *future, filch_runner *runner) {
  filch_member *const worker = filch_self.member;
  filch_fiber_host *const host = host_of(future->pool);
  const bool was_working = filch_pause_work();
  filch_self_seal(worker); /* As before any work that a worker finds. */
  if (runner != NULL) filch_fiber_begin(future->fiber, runner);
  filch_lock_acquire(&future->lock);
  if (!filch_future_is_ready(future)) {
    filch_line_wait_serving(&future->fibers_waiting, &future->lock, &host->carriers[worker->worker_index]);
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
  filch_fiber_host *const host = host_of(pool);
  filch_lock_acquire(&host->lock);
  host->is_shut_down = true;
  filch_line_call_all(&host->starters);
  filch_lock_release(&host->lock);
  if (filch_pool_should_stop(pool)) filch_stock_notify_all(host);
}

static void close_runtime(filch_pool *pool) {
  filch_fiber_host *const host = host_of(pool);
  filch_reactor_stop(&host->reactor); /* First, since it may be waking a worker. */
  filch_pool_workers_stop(pool);
  FILCH_TSAN_ACQUIRE(host);
  free_host(host);
}

static const filch_fiber_hooks hooks = {.begin = filch_fiber_begin,
                                        .end = end,
                                        .run_ready = run_ready,
                                        .run_in_place = filch_fiber_run_in_place,
                                        .is_on_fiber = is_on_fiber,
                                        .stance = filch_fiber_stance,
                                        .lend_thread = lend_thread,
                                        .await = await,
                                        .cancel = cancel,
                                        .needs_this_thread = needs_this_thread,
                                        .call_all = filch_line_call_all,
                                        .shut_down = shut_down,
                                        .close_runtime = close_runtime};

/* ---- Starting ---- */

static filch_fiber_host *make_host(filch_pool *pool, const filch_fiber_config *config) {
  const size_t workers = pool->runtime->worker_places;
  filch_fiber_host *const host = calloc(1, sizeof *host);
  filch_carrier *const carriers = aligned_alloc(alignof(filch_carrier), workers * sizeof *carriers);
  if (host == NULL || carriers == NULL) {
    free(host);
    free(carriers);
    return NULL;
  }
  for (size_t i = 0; i < workers; i++) carriers[i] = (filch_carrier){0};
  host->pool = pool;
  host->max_fibers = config->max_fibers != 0 ? config->max_fibers : DEFAULT_MAX_FIBERS;
  host->stack_size = config->stack_size != 0 ? config->stack_size : DEFAULT_STACK_SIZE;
  host->carriers = carriers;
  return host;
}

static filch_status install_host(filch_pool *pool, const filch_fiber_config *config) {
  if (host_of(pool) != NULL) return FILCH_IN_USE;
  filch_fiber_host *const host = make_host(pool, config);
  if (host == NULL) return FILCH_NO_MEMORY;
  const filch_status status = filch_reactor_start(&host->reactor, &pool->runtime->placement);
  if (status == FILCH_OK) {
    atomic_store_explicit(&filch_installed_fiber_hooks, &hooks, memory_order_relaxed);
    filch_fiber_host *none = NULL;
    FILCH_TSAN_RELEASE(host);
    /* Pairs with each load of the host. */
    if (atomic_compare_exchange_strong_explicit(&pool->fiber_host, &none, host, memory_order_release,
                                                memory_order_relaxed))
      return FILCH_OK;
    filch_reactor_stop(&host->reactor);
  }
  free_host(host);
  return status == FILCH_OK ? FILCH_IN_USE : status;
}

filch_status filch_fiber_configure_sized(filch_pool *pool, const filch_fiber_config *config, size_t config_size) {
  filch_fiber_config own;
  filch_status status = filch_pool_check(pool);
  if (status == FILCH_OK) status = filch_read_config(&own, sizeof own, config, config_size);
  if (status != FILCH_OK) return status;
  return filch_stack_size_is_valid(own.stack_size) ? install_host(pool, &own) : FILCH_BAD_STACK_SIZE;
}

static void count_blocked(filch_pool *pool, bool is_arriving) {
  filch_lock_acquire(&pool->queue.head_lock);
  pool->blocked = is_arriving ? pool->blocked + 1 : pool->blocked - 1;
  filch_lock_release(&pool->queue.head_lock);
}

/* The snapshot counts a start that meets the limit as it does a submit that meets a full queue. */
static filch_status take_fiber(filch_fiber_host *host, bool may_wait, filch_deadline deadline, filch_fiber **fiber) {
  filch_pool *const pool = host->pool;
  filch_status status = filch_stock_take(host, false, deadline, fiber);
  if (status == FILCH_TOO_MANY_FIBERS && may_wait) {
    count_blocked(pool, true);
    status = filch_stock_take(host, true, deadline, fiber);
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
  filch_status status = install_host(pool, &(filch_fiber_config){0});
  if (status != FILCH_OK && status != FILCH_IN_USE) return status;
  filch_fiber_host *const host = host_of(pool);
  FILCH_TSAN_ACQUIRE(host);
  filch_full_policy policy = pool->config.when_full;
  if (policy == FILCH_FULL_BLOCK || policy == FILCH_FULL_CALLER_RUNS)
    policy = options->never_wait ? FILCH_FULL_REJECT : FILCH_FULL_BLOCK;
  /* A plain job that waited would hold a worker which the live fibers need. */
  const bool may_wait = policy == FILCH_FULL_BLOCK && (is_on_fiber() || !filch_works_for(pool));
  filch_fiber *fiber = NULL;
  status = take_fiber(host, may_wait, options->deadline != 0 ? options->deadline : FILCH_NO_DEADLINE, &fiber);
  if (status != FILCH_OK) return status;
  status = filch_pool_admit(pool, job, argument, options, policy, fiber, future);
  if (status == FILCH_OK) return FILCH_OK;
  filch_stock_count_out(host);
  filch_stock_return(fiber);
  return status;
}

filch_status filch_fiber_start_sized(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                                     size_t options_size, filch_future **future) {
  if (future != NULL) *future = NULL;
  filch_job_options own;
  filch_status status = filch_pool_check_submit(pool, job, options, options_size, &own);
  if (status != FILCH_OK) return status;
  filch_pool_begin_visit(pool);
  status = start(pool, job, argument, &own, future);
  filch_pool_end_visit(pool);
  return status;
}
