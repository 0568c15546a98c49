#include "runtime/fiber/fiber_cache.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/fiber/wait_queue.h"
#include "runtime/platform/stack_slab.h"

/* Once no fiber has been alive for this long, the stacks' pages are given back. */
enum { TRIM_AFTER_NS = 1000000000 };

typedef struct filch_batch {
  struct filch_batch *older; /* Constant, like the slab. */
  filch_slab slab;
  filch_fiber fibers[];
} filch_batch;

static void ring(void *fiber) { filch_fiber_notify(fiber); }

static filch_status make_batch(filch_fiber_set *set, filch_batch **made) {
  filch_slab slab;
  if (!filch_slab_map(&slab, set->stack_size, set->max_fibers)) return FILCH_NO_STACK;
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
    fiber->set = set;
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

static void add_spare(filch_fiber_set *set, filch_fiber *fiber) {
  fiber->next = set->spare;
  set->spare = fiber;
  set->spare_count++;
}

/* It releases the lock meanwhile. */
static filch_status add_batch(filch_fiber_set *set) {
  filch_batch *batch = NULL;
  filch_lock_release(&set->lock);
  const filch_status status = make_batch(set, &batch);
  filch_lock_acquire(&set->lock);
  if (status != FILCH_OK) return set->spare != NULL ? FILCH_OK : status;
  if (!filch_reactor_reserve(&set->reactor, set->made + batch->slab.count + 1)) {
    free_batch(batch);
    return FILCH_NO_MEMORY;
  }
  batch->older = set->batches;
  set->batches = batch;
  set->made += batch->slab.count;
  for (size_t i = 0; i < batch->slab.count; i++) add_spare(set, &batch->fibers[i]);
  return FILCH_OK;
}

static filch_status await_vacancy(filch_fiber_set *set, bool may_wait, filch_deadline deadline) {
  filch_status status = FILCH_OK;
  while (status == FILCH_OK && !set->is_shut_down && set->live >= set->max_fibers) {
    status = may_wait ? filch_wait_queue_wait(&set->starters, &set->lock, deadline, true) : FILCH_TOO_MANY_FIBERS;
  }
  return set->is_shut_down ? FILCH_SHUT_DOWN : status;
}

/* ---- Taking the lock ---- */

filch_status filch_fiber_cache_take(filch_fiber_set *set, bool may_wait, filch_deadline deadline, filch_fiber **fiber) {
  filch_lock_acquire(&set->lock);
  filch_status status = await_vacancy(set, may_wait, deadline);
  const bool is_counted = status == FILCH_OK;
  set->live += is_counted;
  if (is_counted && set->spare == NULL) status = add_batch(set);
  filch_fiber *const taken = status == FILCH_OK ? set->spare : NULL;
  if (taken != NULL) {
    set->spare = taken->next;
    set->spare_count--;
    taken->has_begun = taken->has_returned = taken->has_ended = taken->was_interrupted_at_future = false;
    atomic_store_explicit(&taken->is_cancelled, false, memory_order_relaxed);
    atomic_store_explicit(&taken->home, NULL, memory_order_relaxed);
  }
  filch_lock_release(&set->lock);
  if (is_counted && taken == NULL) filch_fiber_cache_uncount(set);
  *fiber = taken;
  return status;
}

void filch_fiber_cache_uncount(filch_fiber_set *set) {
  filch_lock_acquire(&set->lock);
  set->live--;
  filch_wait_queue_notify(&set->starters);
  filch_lock_release(&set->lock);
}

static filch_batch *newest_batch(filch_fiber_set *set) {
  filch_lock_acquire(&set->lock);
  filch_batch *const newest = set->batches;
  filch_lock_release(&set->lock);
  return newest;
}

static void trim(void *argument) {
  filch_fiber_set *const set = argument;
  for (const filch_batch *batch = newest_batch(set); batch != NULL; batch = batch->older) {
    filch_lock_acquire(&set->lock);
    if (set->spare_count == set->made) filch_slab_trim(&batch->slab);
    filch_lock_release(&set->lock);
  }
}

void filch_fiber_cache_return(filch_fiber *fiber) {
  filch_fiber_set *const set = fiber->set;
  filch_lock_acquire(&set->lock);
  add_spare(set, fiber);
  if (set->spare_count == set->made) {
    filch_reactor_clear(&set->reactor, &set->trim_timer);
    set->trim_timer = (filch_timer){.ring = trim, .argument = set};
    filch_reactor_set(&set->reactor, &set->trim_timer, filch_deadline_after(TRIM_AFTER_NS));
  }
  filch_lock_release(&set->lock);
}

void filch_fiber_cache_notify_all(filch_fiber_set *set) {
  for (filch_batch *batch = newest_batch(set); batch != NULL; batch = batch->older) {
    for (size_t i = 0; i < batch->slab.count; i++) filch_fiber_notify(&batch->fibers[i]);
  }
}

void filch_fiber_cache_destroy(filch_fiber_set *set) {
  while (set->batches != NULL) {
    filch_batch *const batch = set->batches;
    set->batches = batch->older;
    free_batch(batch);
  }
}
