#include "runtime/pool/priority_ring.h"

#include <stdlib.h>

#include "runtime/pool/future.h"

enum { SMALLEST_SIZE = 16, PREFETCH_DISTANCE = 8 };

static uint64_t own_end(const _Atomic uint64_t *end) { return atomic_load_explicit(end, memory_order_relaxed); }

bool filch_priority_ring_has_slot(filch_priority_ring *ring) {
  const uint64_t tail = own_end(&ring->tail);
  if (tail - ring->head_seen < ring->size) return true;
  ring->head_seen = atomic_load_explicit(&ring->head, memory_order_acquire); /* Pairs with pass_head. */
  return tail - ring->head_seen < ring->size;
}

static void place(filch_priority_ring *ring, uint64_t index, const filch_entry *entry) {
  *filch_priority_ring_slot(ring, index) = *entry;
  if (entry->future == NULL) return;
  entry->future->ring = ring;
  entry->future->index = index;
}

void filch_priority_ring_push(filch_priority_ring *ring, const filch_entry *entry) {
  const uint64_t tail = own_end(&ring->tail);
  place(ring, tail, entry);
  /* Releases the slot to the head's look, and comes before the submitter's look at the request. */
  atomic_store_explicit(&ring->tail, tail + 1, memory_order_seq_cst);
  /* A worker read that slot last, and the store above would wait for its line. */
  if (tail + PREFETCH_DISTANCE - ring->head_seen < ring->size) {
    filch_cpu_prefetch_for_write(filch_priority_ring_slot(ring, tail + PREFETCH_DISTANCE));
  }
}

bool filch_priority_ring_rebuild(filch_priority_ring *ring) {
  const uint64_t head = own_end(&ring->head);
  const uint64_t tail = own_end(&ring->tail);
  uint64_t jobs = 0;
  for (uint64_t i = head; i != tail; i++) jobs += filch_priority_ring_slot(ring, i)->job != NULL;
  uint64_t size = SMALLEST_SIZE;
  while (size < 2 * jobs) size *= 2;
  if (size > SIZE_MAX / sizeof(filch_entry)) return false;
  filch_entry *const slots = aligned_alloc(alignof(filch_entry), (size_t)size * sizeof *slots);
  if (slots == NULL) return false;

  const filch_priority_ring old = {.slots = ring->slots, .size = ring->size};
  ring->slots = slots;
  ring->size = size;
  uint64_t end = head;
  for (uint64_t i = head; i != tail; i++) {
    if (filch_priority_ring_slot(&old, i)->job != NULL) place(ring, end++, filch_priority_ring_slot(&old, i));
  }
  free(old.slots);
  atomic_store_explicit(&ring->tail, end, memory_order_relaxed);
  ring->tail_seen = end;
  ring->head_seen = head;
  return true;
}

static void pass_head(filch_priority_ring *ring, uint64_t head) {
  atomic_store_explicit(&ring->head, head + 1, memory_order_release); /* Pairs with the look before a slot's reuse. */
}

bool filch_priority_ring_find_job(filch_priority_ring *ring) {
  for (uint64_t head = own_end(&ring->head);; pass_head(ring, head++)) {
    if (head == ring->tail_seen) {
      ring->tail_seen = atomic_load_explicit(&ring->tail, memory_order_seq_cst); /* Pairs with pushing. */
      if (head == ring->tail_seen) return false;
    }
    if (filch_priority_ring_slot(ring, head)->job != NULL) return true;
  }
}

static void copy_out(const filch_priority_ring *ring, uint64_t index, filch_entry *entry) {
  *entry = *filch_priority_ring_slot(ring, index);
  if (entry->future != NULL) entry->future->ring = NULL;
}

void filch_priority_ring_pop(filch_priority_ring *ring, filch_entry *entry) {
  const uint64_t head = own_end(&ring->head);
  if (ring->tail_seen - head > PREFETCH_DISTANCE)
    __builtin_prefetch(filch_priority_ring_slot(ring, head + PREFETCH_DISTANCE));
  copy_out(ring, head, entry);
  pass_head(ring, head);
}

void filch_priority_ring_remove(filch_priority_ring *ring, uint64_t index, filch_entry *entry) {
  copy_out(ring, index, entry);
  filch_priority_ring_slot(ring, index)->job = NULL;
}
