/* The owner's end of a deque: all of push and pop that is inline. docs/deque.md has the protocol. */
#ifndef FILCH_DETAIL_CURSOR_H
#define FILCH_DETAIL_CURSOR_H

#include <filch/detail/compiler.h>

typedef FILCH_DETAIL_ATOMIC(void *) filch_detail_slot;

/* Everything rare hides behind the limits. The owner sets them, and a thief trips them. */
typedef struct filch_detail_cursor {
  FILCH_DETAIL_ATOMIC(int64_t) bottom;       /* The next entry's index. Only the owner writes it. */
  uintptr_t origin;                          /* Where slot 0 would lie on this lap of the ring. Owner only. */
  FILCH_DETAIL_ATOMIC(int64_t) push_limit;   /* A push that takes bottom this far is slow. */
  FILCH_DETAIL_ATOMIC(int64_t) pop_limit;    /* A pop that takes bottom below this is slow. */
  FILCH_DETAIL_ATOMIC(int64_t) demand_limit; /* With bottom this far, enough is queued. */
} filch_detail_cursor;

/* A relaxed load. gcc spends a saved register on reaching an atomic field of a thread-local struct, but not a volatile
 * one, for which it emits the same single load. */
#if !defined(__clang__) && !defined(__SANITIZE_THREAD__) && defined(__LP64__)
#define FILCH_DETAIL_LOAD_LIMIT(limit) (*FILCH_DETAIL_CAST(const volatile int64_t *, limit))
#else
#define FILCH_DETAIL_LOAD_LIMIT(limit) FILCH_DETAIL_LOAD_RELAXED(limit)
#endif

/* Appends an entry, and gives the new bottom in `end`. If it returns false, the push must be finished slowly. */
FILCH_DETAIL_INLINE bool filch_detail_cursor_push(filch_detail_cursor *cursor, void *entry, int64_t *end) {
  const int64_t index = FILCH_DETAIL_LOAD_RELAXED(&cursor->bottom);
  const uintptr_t slot = cursor->origin + FILCH_DETAIL_CONVERT(uintptr_t, index) * sizeof(filch_detail_slot);
  FILCH_DETAIL_STORE_RELAXED(FILCH_DETAIL_CAST(filch_detail_slot *, slot), entry);
  *end = index + 1;
  FILCH_DETAIL_STORE_RELEASE(&cursor->bottom, index + 1); /* Pairs with a forcing thief's read of bottom. */
  FILCH_DETAIL_COMPILER_BARRIER();                        /* Pairs with that thief's heavy fence. */
  return index + 1 < FILCH_DETAIL_LOAD_LIMIT(&cursor->push_limit);
}

/* Removes the newest entry, given the current bottom. If it returns false, the pop must be finished slowly.
 * A caller that remembers `end` from its push keeps successive operations from waiting on each other's stores. */
FILCH_DETAIL_INLINE bool filch_detail_cursor_pop(filch_detail_cursor *cursor, int64_t end) {
  FILCH_DETAIL_STORE_RELEASE(&cursor->bottom, end - 1); /* As in push: a thief may read either store. */
  FILCH_DETAIL_COMPILER_BARRIER();                      /* Pairs with a forcing thief's heavy fence. */
  return end - 1 >= FILCH_DETAIL_LOAD_LIMIT(&cursor->pop_limit);
}

#endif
