#include "runtime/fiber/fiber_cache.h"

#include <stdlib.h>
#include <string.h>

#include "deque/assertion.h"
#include "runtime/fiber/fiber.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/stack_slab.h"

/* The fibers whose stacks share one mapping. */
typedef struct filch_fiber_block {
  struct filch_fiber_block *older; /* Constant, like the slab. */
  filch_slab slab;
  filch_fiber fibers[];
} filch_fiber_block;

static void on_deadline(void *fiber) { (void)filch_fiber_unpark(fiber); }

static filch_status make_block(filch_fiber_set *set, filch_fiber_block **made) {
  filch_slab slab;
  if (!filch_slab_map(&slab, set->stack_size, set->max_fibers)) return FILCH_NO_STACK;
  const size_t size = sizeof(filch_fiber_block) + slab.count * sizeof(filch_fiber);
  filch_fiber_block *const block = aligned_alloc(alignof(filch_fiber_block), size);
  if (block == NULL) {
    filch_slab_unmap(&slab);
    return FILCH_NO_MEMORY;
  }
  memset(block, 0, size);
  block->slab = slab;
  for (size_t i = 0; i < slab.count; i++) {
    filch_fiber *const fiber = &block->fibers[i];
    fiber->set = set;
    fiber->timer = (filch_timer){.callback = on_deadline, .argument = fiber};
    fiber->cpu_context.stack = filch_slab_stack(&slab, i);
    FILCH_TSAN_RELEASE(fiber);
  }
  *made = block;
  return FILCH_OK;
}

static void free_block(filch_fiber_block *block) {
  filch_slab_unmap(&block->slab);
  free(block);
}

/* ---- Under the lock ---- */

/* The spare that was used last, or null. */
static filch_fiber *pop_spare(filch_fiber_set *set) {
  filch_list *const spares = filch_list_is_empty(&set->warm_spares) ? &set->cold_spares : &set->warm_spares;
  filch_link *const link = spares->last;
  if (link == NULL) return NULL;
  filch_list_remove(spares, link);
  return FILCH_ELEMENT_OF(link, filch_fiber);
}

/* It releases the lock meanwhile. */
static filch_status add_block(filch_fiber_set *set) {
  filch_fiber_block *block = NULL;
  filch_lock_release(&set->lock);
  const filch_status status = make_block(set, &block);
  filch_lock_acquire(&set->lock);
  if (status != FILCH_OK) return status;
  if (!filch_reactor_reserve(&set->reactor, set->made + block->slab.count + 1)) {
    free_block(block);
    return FILCH_NO_MEMORY;
  }
  block->older = set->blocks;
  set->blocks = block;
  set->made += block->slab.count;
  for (size_t i = 0; i < block->slab.count; i++) filch_list_append(&set->cold_spares, &block->fibers[i].link);
  return FILCH_OK;
}

static filch_wakeup notify_if_vacancy(filch_fiber_set *set) {
  return set->live < set->max_fibers ? filch_wait_queue_notify(&set->starters) : (filch_wakeup){0};
}

static filch_status count_in(filch_fiber_set *set, bool may_wait, filch_deadline deadline) {
  filch_status status = FILCH_OK;
  while (status == FILCH_OK && !set->is_shut_down && set->live >= set->max_fibers) {
    status = may_wait ? filch_wait_queue_wait(&set->starters, &set->lock, deadline, true) : FILCH_TOO_MANY_FIBERS;
  }
  if (set->is_shut_down) return FILCH_SHUT_DOWN;
  set->live += status == FILCH_OK;
  if (may_wait) filch_wake(notify_if_vacancy(set));
  return status;
}

filch_wakeup filch_fiber_cache_uncount(filch_fiber_set *set) {
  FILCH_ASSERT(set->live > 0);
  set->live--;
  return notify_if_vacancy(set);
}

static void trim(void *fiber_set);

/* Null if there is none. */
static filch_fiber *oldest_warm_spare(const filch_fiber_set *set) {
  return set->warm_spares.first != NULL ? FILCH_ELEMENT_OF(set->warm_spares.first, filch_fiber) : NULL;
}

static void schedule_trim(filch_fiber_set *set) {
  if (set->is_trim_due || oldest_warm_spare(set) == NULL) return;
  set->is_trim_due = true;
  set->trim_timer = (filch_timer){.callback = trim, .argument = set};
  filch_reactor_set(&set->reactor, &set->trim_timer, oldest_warm_spare(set)->spare_since_ns + FILCH_SPARE_STACK_NS);
}

/* ---- Taking the lock ---- */

filch_status filch_fiber_cache_take(filch_fiber_set *set, bool may_wait, filch_deadline deadline, filch_fiber **fiber) {
  filch_lock_acquire(&set->lock);
  filch_status status = count_in(set, may_wait, deadline);
  filch_fiber *taken = NULL;
  if (status == FILCH_OK && (taken = pop_spare(set)) == NULL) {
    status = add_block(set);
    taken = pop_spare(set); /* Even after a failure, another fiber may have ended meanwhile. */
    if (taken == NULL) filch_wake(filch_fiber_cache_uncount(set));
  }
  if (taken != NULL) {
    FILCH_ASSERT(taken->awaited == NULL);
    taken->has_begun = taken->has_returned = taken->has_ended = taken->was_interrupted_at_future = false;
    taken->yielded_in_turn = 0;
    atomic_store_explicit(&taken->published_carrier, NULL, memory_order_relaxed);
    atomic_store_explicit(&taken->has_spawned, false, memory_order_relaxed);
    atomic_store_explicit(&taken->has_waited_at_channel, false, memory_order_relaxed);
    atomic_store_explicit(&taken->is_cancelled, false, memory_order_relaxed);
  }
  filch_lock_release(&set->lock);
  *fiber = taken;
  return taken != NULL ? FILCH_OK : status;
}

/* On the reactor's thread. Gives back the pages of stacks that have lain unused; only a few at a time, so that timers
 * and descriptors are served in between. */
static void trim(void *fiber_set) {
  filch_fiber_set *const set = fiber_set;
  const int64_t unused_since_ns = filch_clock_ns() - FILCH_SPARE_STACK_NS;
  filch_lock_acquire(&set->lock);
  for (uint32_t i = 0; i < FILCH_POLLER_BATCH; i++) {
    filch_fiber *const fiber = oldest_warm_spare(set);
    if (fiber == NULL || fiber->spare_since_ns > unused_since_ns) break;
    filch_list_remove(&set->warm_spares, &fiber->link);
    filch_lock_release(&set->lock);
    filch_release_pages(fiber->cpu_context.stack.lowest, fiber->cpu_context.stack.size);
    filch_lock_acquire(&set->lock);
    filch_list_append(&set->cold_spares, &fiber->link);
  }
  set->is_trim_due = false;
  schedule_trim(set);
  filch_lock_release(&set->lock);
}

void filch_fiber_cache_return(filch_fiber *fiber) {
  filch_fiber_set *const set = fiber->set;
  const int64_t now_ns = filch_clock_ns();
  filch_lock_acquire(&set->lock);
  fiber->spare_since_ns = now_ns;
  filch_list_append(&set->warm_spares, &fiber->link);
  schedule_trim(set);
  filch_lock_release(&set->lock);
}

void filch_fiber_cache_unpark_all(filch_fiber_set *set) {
  filch_lock_acquire(&set->lock);
  filch_fiber_block *const newest = set->blocks;
  filch_lock_release(&set->lock);
  for (filch_fiber_block *block = newest; block != NULL; block = block->older) {
    for (size_t i = 0; i < block->slab.count; i++) (void)filch_fiber_unpark(&block->fibers[i]);
  }
}

void filch_fiber_cache_destroy(filch_fiber_set *set) {
  while (set->blocks != NULL) {
    filch_fiber_block *const block = set->blocks;
    set->blocks = block->older;
    free_block(block);
  }
}
