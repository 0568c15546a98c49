/* The deque's storage. Only the owner changes which ring is in use. */
#ifndef FILCH_DEQUE_RING_H
#define FILCH_DEQUE_RING_H

#include "deque/deque.h"

typedef struct filch_ring {
  int64_t capacity; /* A power of two. */
  struct filch_ring *older;
  alignas(FILCH_CACHE_LINE) filch_detail_slot slots[];
} filch_ring;

static inline filch_detail_slot *filch_ring_slot(filch_ring *ring, int64_t index) {
  return &ring->slots[index & (ring->capacity - 1)];
}

static inline filch_ring *filch_ring_of_owner(const filch_raw_deque *deque) {
  return atomic_load_explicit(&deque->ring, memory_order_relaxed);
}

/* Smaller rings are kept, so that a repeated fan-out does not pay for its pages each time. */
static inline bool filch_ring_is_oversized(const filch_ring *ring) { return ring->capacity > INT64_C(1) << 20; }

/* Moves the entries to a ring of twice the size. False if there is no memory, or the ring is the largest. */
bool filch_ring_grow(filch_raw_deque *deque, int64_t top, int64_t bottom);

/* Gives back the memory of a large burst. The deque must be empty. */
void filch_ring_shrink(filch_raw_deque *deque);

#endif
