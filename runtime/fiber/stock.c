#include "runtime/fiber/stock.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/fiber/waiter.h"
#include "runtime/platform/stack_slab.h"

/* Once no fiber has been alive for this long, the stacks' pages are given back. */
enum { TRIM_AFTER_NS = 1000000000 };

typedef struct filch_batch {
  struct filch_batch *older; /* Constant, like the slab. */
  filch_slab slab;
  filch_fiber fibers[];
} filch_batch;

static void ring(void *fiber) { filch_fiber_notify(fiber); }

static filch_status make_batch(filch_fiber_host *host, filch_batch **made) {
  filch_slab slab;
  if (!filch_slab_map(&slab, host->stack_size, host->max_fibers)) return FILCH_NO_STACK;
  const size_t size = sizeof(filch_batch) + slab.count * sizeof(filch_fiber);
  filch_batch *const batch = aligned_alloc(alignof(filch_batch), size);
  if (batch == NULL) {
    filch_slab_unmap(&slab);
    return FILCH_NO_MEMORY;
  }
  memset(batch, 0, size);
  batch->slab = slab;
  for (size_t i = 0; i < slab.count; i++) {
    filch_fiber *const fiber = &batch->fibers[i];
    fiber->host = host;
    fiber->timer = (filch_timer){.ring = ring, .argument = fiber};
    fiber->cpu_context.stack = filch_slab_stack(&slab, i);
    filch_scope_init_root(&fiber->root_scope);
    FILCH_TSAN_RELEASE(fiber);
  }
  *made = batch;
  return FILCH_OK;
}

static void free_batch(filch_batch *batch) {
  for (size_t i = 0; i < batch->slab.count; i++) filch_scope_destroy_root(&batch->fibers[i].root_scope);
  filch_slab_unmap(&batch->slab);
  free(batch);
}

/* ---- Under the lock ---- */

static void shelve(filch_fiber_host *host, filch_fiber *fiber) {
  fiber->next = host->spare;
  host->spare = fiber;
  host->spare_count++;
}

/* It releases the lock meanwhile. */
static filch_status restock(filch_fiber_host *host) {
  filch_batch *batch = NULL;
  filch_lock_release(&host->lock);
  const filch_status status = make_batch(host, &batch);
  filch_lock_acquire(&host->lock);
  if (status != FILCH_OK) return host->spare != NULL ? FILCH_OK : status;
  if (!filch_reactor_reserve(&host->reactor, host->made + batch->slab.count + 1)) {
    free_batch(batch);
    return FILCH_NO_MEMORY;
  }
  batch->older = host->batches;
  host->batches = batch;
  host->made += batch->slab.count;
  for (size_t i = 0; i < batch->slab.count; i++) shelve(host, &batch->fibers[i]);
  return FILCH_OK;
}

static filch_status await_vacancy(filch_fiber_host *host, bool may_wait, filch_deadline deadline) {
  filch_status status = FILCH_OK;
  while (status == FILCH_OK && !host->is_shut_down && host->live >= host->max_fibers) {
    status = may_wait ? filch_line_wait(&host->starters, &host->lock, deadline, true) : FILCH_TOO_MANY_FIBERS;
  }
  return host->is_shut_down ? FILCH_SHUT_DOWN : status;
}

/* ---- Taking the lock ---- */

filch_status filch_stock_take(filch_fiber_host *host, bool may_wait, filch_deadline deadline, filch_fiber **fiber) {
  filch_lock_acquire(&host->lock);
  filch_status status = await_vacancy(host, may_wait, deadline);
  const bool is_counted = status == FILCH_OK;
  host->live += is_counted;
  if (is_counted && host->spare == NULL) status = restock(host);
  filch_fiber *const taken = status == FILCH_OK ? host->spare : NULL;
  if (taken != NULL) {
    host->spare = taken->next;
    host->spare_count--;
    taken->has_begun = taken->has_returned = taken->has_ended = taken->was_interrupted_at_future = false;
    atomic_store_explicit(&taken->is_cancelled, false, memory_order_relaxed);
    atomic_store_explicit(&taken->home, NULL, memory_order_relaxed);
  }
  filch_lock_release(&host->lock);
  if (is_counted && taken == NULL) filch_stock_count_out(host);
  *fiber = taken;
  return status;
}

void filch_stock_count_out(filch_fiber_host *host) {
  filch_lock_acquire(&host->lock);
  host->live--;
  filch_line_call_first(&host->starters);
  filch_lock_release(&host->lock);
}

static filch_batch *newest_batch(filch_fiber_host *host) {
  filch_lock_acquire(&host->lock);
  filch_batch *const newest = host->batches;
  filch_lock_release(&host->lock);
  return newest;
}

static void trim(void *argument) {
  filch_fiber_host *const host = argument;
  for (const filch_batch *batch = newest_batch(host); batch != NULL; batch = batch->older) {
    filch_lock_acquire(&host->lock);
    if (host->spare_count == host->made) filch_slab_trim(&batch->slab);
    filch_lock_release(&host->lock);
  }
}

void filch_stock_return(filch_fiber *fiber) {
  filch_fiber_host *const host = fiber->host;
  filch_lock_acquire(&host->lock);
  shelve(host, fiber);
  if (host->spare_count == host->made) {
    filch_reactor_clear(&host->reactor, &host->trim_timer);
    host->trim_timer = (filch_timer){.ring = trim, .argument = host};
    filch_reactor_set(&host->reactor, &host->trim_timer, filch_deadline_after(TRIM_AFTER_NS));
  }
  filch_lock_release(&host->lock);
}

void filch_stock_notify_all(filch_fiber_host *host) {
  for (filch_batch *batch = newest_batch(host); batch != NULL; batch = batch->older) {
    for (size_t i = 0; i < batch->slab.count; i++) filch_fiber_notify(&batch->fibers[i]);
  }
}

void filch_stock_destroy(filch_fiber_host *host) {
  while (host->batches != NULL) {
    filch_batch *const batch = host->batches;
    host->batches = batch->older;
    free_batch(batch);
  }
}
