/* A deque with its cursor, whose entries are small numbers. Nothing here needs Criterion. */
#ifndef FILCH_TESTS_DEQUE_FIXTURE_H
#define FILCH_TESTS_DEQUE_FIXTURE_H

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#include "deque/deque.h"
#include "deque/ring.h"

/* An assertion for any thread and any build type. */
#define REQUIRE(condition) require_at((condition), #condition, __FILE__, __LINE__)

static inline void require_at(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
  abort();
}

enum {
  NOTHING = 0,           /* What a failed pop or steal gives. Entries are positive. */
  LARGEST_KEPT = 1 << 20 /* A ring that grows past this is given back. */
};

typedef struct fixture {
  filch_raw_deque deque;
  filch_detail_cursor cursor;
} fixture;

static inline void set_up(fixture *f, filch_deque_mode mode, uint32_t capacity, int64_t first_index) {
  REQUIRE(filch_raw_deque_init(&f->deque, mode, capacity, first_index));
  filch_deque_attach(&f->deque, &f->cursor);
}

static inline void tear_down(fixture *f) { filch_raw_deque_destroy(&f->deque); }

static inline filch_deque_result push(fixture *f, intptr_t entry) {
  return filch_raw_deque_push(&f->deque, (void *)entry);
}

static inline void push_range(fixture *f, intptr_t first, intptr_t last) {
  for (intptr_t entry = first; entry <= last; entry++) REQUIRE(push(f, entry).succeeded);
}

static inline intptr_t pop(fixture *f) {
  void *entry = NULL;
  return filch_raw_deque_pop(&f->deque, &entry).succeeded ? (intptr_t)entry : NOTHING;
}

static inline void pop_range(fixture *f, intptr_t newest, intptr_t oldest) {
  for (intptr_t entry = newest; entry >= oldest; entry--) REQUIRE(pop(f) == entry);
}

static inline intptr_t steal(fixture *f) {
  const filch_deque_view view = filch_deque_look(&f->deque);
  void *entry = NULL;
  return view.public_count > 0 && filch_raw_deque_steal(&f->deque, &view, &entry) ? (intptr_t)entry : NOTHING;
}

static inline void steal_range(fixture *f, intptr_t oldest, intptr_t newest) {
  for (intptr_t entry = oldest; entry <= newest; entry++) REQUIRE(steal(f) == entry);
}

static inline bool ask(fixture *f) {
  const filch_deque_view view = filch_deque_look(&f->deque);
  return filch_deque_ask(&f->deque, &view);
}

/* Enough where the owner and the thief take turns. */
static inline bool no_fence_needed(void) { return true; }

static inline bool force_with(fixture *f, bool (*heavy_fence)(void)) {
  filch_raw_deque *const deque = &f->deque;
  return filch_deque_force(&deque, 1, heavy_fence);
}

static inline void force(fixture *f) { REQUIRE(force_with(f, no_fence_needed)); }

static inline int64_t public_count(const fixture *f) { return filch_deque_look(&f->deque).public_count; }
static inline filch_deque_state state_of(const fixture *f) { return filch_deque_look(&f->deque).state; }
static inline int64_t capacity_of(const fixture *f) { return filch_ring_of_owner(&f->deque)->capacity; }
static inline bool is_quiet(const fixture *f) { return state_of(f) == FILCH_DEQUE_SEALED && public_count(f) == 0; }

/* SplitMix64, reduced. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
  uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
  mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
  mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
  return (uint32_t)((mixed >> 32) % bound);
}

#endif
