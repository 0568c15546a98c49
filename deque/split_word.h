/* What the owner and the thieves both know about `split` and the limits. */
#ifndef FILCH_DEQUE_SPLIT_WORD_H
#define FILCH_DEQUE_SPLIT_WORD_H

#include "deque/deque.h"

/* From the top: 30 bits of epoch, 2 of state, and the low 32 of split. */
enum { FILCH_STATE_SHIFT = 32, FILCH_EPOCH_SHIFT = 34 };

static inline filch_deque_state filch_word_state(uint64_t word) {
  return (filch_deque_state)((word >> FILCH_STATE_SHIFT) & 3U);
}

/* How far split lies above an index that is within 2^31 of it. */
static inline int64_t filch_word_split_above(uint64_t word, int64_t index) {
  return (int32_t)((uint32_t)word - (uint32_t)index);
}

static inline uint64_t filch_word_after(uint64_t word, filch_deque_state state, int64_t split) {
  const uint64_t epoch = (word >> FILCH_EPOCH_SHIFT) + 1;
  return epoch << FILCH_EPOCH_SHIFT | (uint64_t)state << FILCH_STATE_SHIFT | (uint32_t)split;
}

/* Relaxed: the split word orders a trip against a reset, and the heavy fence against the owner's loads. */
static inline void filch_cursor_set_limits(filch_detail_cursor *cursor, int64_t push, int64_t pop, int64_t demand) {
  atomic_store_explicit(&cursor->push_limit, push, memory_order_relaxed);
  atomic_store_explicit(&cursor->pop_limit, pop, memory_order_relaxed);
  atomic_store_explicit(&cursor->demand_limit, demand, memory_order_relaxed);
}

static inline void filch_cursor_trip(filch_detail_cursor *cursor) {
  filch_cursor_set_limits(cursor, INT64_MIN, INT64_MAX, INT64_MAX);
}

#endif
