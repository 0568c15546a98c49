#include "deque/ring.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/split_word.h"
#include "deque/tsan.h"

/* The split word's 32 bits must tell every live index apart. */
static const int64_t largest_capacity = INT64_C(1) << (sizeof(void *) < 8 ? 27 : 30);

static filch_ring *create_ring(int64_t capacity) {
  const size_t lines = ((size_t)capacity * sizeof(filch_detail_slot) + FILCH_CACHE_LINE - 1) / FILCH_CACHE_LINE;
  FILCH_TSAN_HIDE(); /* Owners take turns at a ring, and the inline push is instrumented. */
  filch_ring *const ring = aligned_alloc(FILCH_CACHE_LINE, sizeof(filch_ring) + lines * FILCH_CACHE_LINE);
  FILCH_TSAN_SHOW();
  if (ring == NULL) return NULL;
  ring->capacity = capacity;
  ring->older = NULL;
  return ring;
}

static void free_grown_rings(filch_raw_deque *deque) {
  while (deque->grown_rings != NULL) {
    filch_ring *const ring = deque->grown_rings;
    deque->grown_rings = ring->older;
    FILCH_TSAN_HIDE();
    free(ring);
    FILCH_TSAN_SHOW();
  }
}

bool filch_raw_deque_init(filch_raw_deque *deque, filch_deque_mode mode, uint32_t capacity, int64_t first_index) {
  deque->first_ring = create_ring(capacity);
  deque->grown_rings = NULL;
  deque->mode = mode;
  atomic_init(&deque->top, first_index);
  atomic_init(&deque->split_word, filch_word_after(0, FILCH_DEQUE_SEALED, first_index));
  atomic_init(&deque->ring, deque->first_ring);
  atomic_init(&deque->capacity_hint, capacity);
  atomic_init(&deque->cursor, NULL);
  atomic_init(&deque->visitors, 0);
  return deque->first_ring != NULL;
}

void filch_raw_deque_destroy(filch_raw_deque *deque) {
  free_grown_rings(deque);
  free(deque->first_ring);
}

bool filch_ring_grow(filch_raw_deque *deque, int64_t top, int64_t bottom) {
  filch_ring *const full = filch_ring_of_owner(deque);
  filch_ring *const larger = full->capacity < largest_capacity ? create_ring(2 * full->capacity) : NULL;
  if (larger == NULL) return false;
  for (int64_t index = top; index < bottom; index++) {
    void *const entry = atomic_load_explicit(filch_ring_slot(full, index), memory_order_relaxed);
    atomic_store_explicit(filch_ring_slot(larger, index), entry, memory_order_relaxed);
  }
  larger->older = deque->grown_rings;
  deque->grown_rings = larger;
  FILCH_RACE_POINT("grow: copied");
  atomic_store_explicit(&deque->capacity_hint, larger->capacity, memory_order_relaxed);
  atomic_store_explicit(&deque->ring, larger, memory_order_release); /* Pairs with a thief's load of the ring. */
  return true;
}

void filch_ring_shrink(filch_raw_deque *deque) {
  if (deque->grown_rings == NULL) return;
  const filch_ring *const ring = filch_ring_of_owner(deque);
  if (ring != deque->first_ring && !filch_ring_is_oversized(ring)) return;
  atomic_store_explicit(&deque->capacity_hint, deque->first_ring->capacity, memory_order_relaxed);
  /* Both pair with a visitor's count and then load: it is seen here, or it sees the first ring. */
  atomic_store_explicit(&deque->ring, deque->first_ring, memory_order_seq_cst);
  if (atomic_load_explicit(&deque->visitors, memory_order_seq_cst) == 0) free_grown_rings(deque);
}
