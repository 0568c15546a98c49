#include "runtime/pool/priority_ring.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "runtime/platform/stack_slab.h"
#include "runtime/pool/future.h"
#include "runtime/pool/tuning.h"

enum { SMALLEST_SIZE = 16 };

/* The queue counts the jobs of all three rings in 31 bits. */
#define LARGEST_SIZE (UINT64_C(1) << (sizeof(size_t) < 8 ? 24 : 29))

static void place(filch_priority_ring *ring, uint64_t index, const filch_entry *entry) {
  *filch_ring_entry(ring, index) = *entry;
  if (entry->future == NULL) return;
  entry->future->ring = ring;
  entry->future->index = index;
}

void filch_ring_push(filch_priority_ring *ring, const filch_entry *entry) {
  FILCH_ASSERT(filch_ring_free_slots(ring) > 0);
  const uint64_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
  place(ring, tail, entry);
  atomic_store_explicit(&ring->tail, tail + 1, memory_order_seq_cst); /* Pairs with filch_ring_tail(). */
  /* A worker was the last to read that slot, so a later push would have to wait for its line. */
  if (filch_ring_free_slots(ring) >= FILCH_PREFETCH_SLOTS) {
    filch_cpu_prefetch_for_write(filch_ring_entry(ring, tail + FILCH_PREFETCH_SLOTS));
  }
}

bool filch_ring_has_job(filch_priority_ring *ring) {
  for (;; ring->head++, ring->gaps--) {
    if (ring->head == ring->tail_seen) ring->tail_seen = filch_ring_tail(ring);
    if (ring->head == ring->tail_seen) return false;
    if (ring->gaps == 0 || filch_ring_entry(ring, ring->head)->job != NULL) return true;
  }
}

void filch_ring_pop(filch_priority_ring *ring, filch_entry *entry) {
  FILCH_ASSERT(ring->head < ring->tail_seen && filch_ring_entry(ring, ring->head)->job != NULL);
  *entry = *filch_ring_entry(ring, ring->head++);
}

void filch_ring_remove(filch_priority_ring *ring, uint64_t index, filch_entry *entry) {
  FILCH_ASSERT(index >= ring->head && filch_ring_entry(ring, index)->job != NULL);
  *entry = *filch_ring_entry(ring, index);
  filch_ring_entry(ring, index)->job = NULL;
  ring->gaps++;
}

const filch_entry *filch_ring_find_fiber(filch_priority_ring *ring) {
  if (ring->searched < ring->head) ring->searched = ring->head;
  for (const uint64_t tail = filch_ring_tail(ring); ring->searched < tail; ring->searched++) {
    const filch_entry *const entry = filch_ring_entry(ring, ring->searched);
    if (entry->job != NULL && filch_fiber_of(entry) != NULL) return entry;
  }
  return NULL;
}

bool filch_ring_rebuild(filch_priority_ring *ring) {
  const uint64_t tail = filch_ring_tail(ring);
  const uint64_t jobs = tail - ring->head - ring->gaps;
  uint64_t size = SMALLEST_SIZE;
  while (size < 2 * jobs) size *= 2;
  filch_entry *const slots =
      size <= LARGEST_SIZE ? aligned_alloc(alignof(filch_entry), (size_t)size * sizeof *slots) : NULL;
  if (slots == NULL) return false;

  const filch_priority_ring old = {.slots = ring->slots, .size = ring->size};
  ring->slots = slots;
  ring->size = size;
  uint64_t end = ring->head;
  for (uint64_t i = ring->head; i != tail; i++) {
    if (filch_ring_entry(&old, i)->job != NULL) place(ring, end++, filch_ring_entry(&old, i));
  }
  FILCH_ASSERT(end - ring->head == jobs);
  if (old.size > FILCH_KEPT_SLOTS) filch_release_pages(old.slots, (size_t)old.size * sizeof *slots); /* free may not. */
  free(old.slots);
  atomic_store_explicit(&ring->tail, end, memory_order_relaxed);
  ring->tail_seen = end;
  ring->head_seen = ring->searched = ring->head;
  ring->gaps = 0;
  return true;
}
