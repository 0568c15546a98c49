/* The owner's end of a deque: the parts of push and pop that are inline. docs/deque.md has the protocol. */
#ifndef FILCH_DETAIL_CURSOR_H
#define FILCH_DETAIL_CURSOR_H

#include <filch/detail/compiler.h>

typedef FILCH_DETAIL_ATOMIC(void *) filch_detail_slot;

/* On i386, C++ would align it to 4 bytes and C to 8. */
typedef FILCH_DETAIL_ATOMIC(int64_t) filch_detail_index __attribute__((aligned(8)));

/* Push and pop each test one limit, and leave every rare case to a slow path in the library. The owner sets the limits.
 * A thief that wants tasks "trips" them: it stores values that send the owner's next operation to the slow path. */
typedef struct filch_detail_cursor {
  filch_detail_index bottom;       /* The next entry's index. Only the owner writes it. */
  uintptr_t origin;                /* Entry i is at origin + i slots, until the ring wraps. Owner only. */
  filch_detail_index push_limit;   /* A push that raises bottom to this value or above is slow. */
  filch_detail_index pop_limit;    /* A pop that lowers bottom below this value is slow. */
  filch_detail_index demand_limit; /* While bottom is below this value, more tasks may be wanted. */
} filch_detail_cursor;

/* A relaxed load. gcc spends a saved register on reaching an atomic field of a thread-local struct, but not a volatile
 * field, for which it emits the same single load. */
#if !defined(__clang__) && !defined(__SANITIZE_THREAD__) && defined(__LP64__)
#define FILCH_DETAIL_LOAD_LIMIT(limit) (*FILCH_DETAIL_CAST(const volatile int64_t *, limit))
#else
#define FILCH_DETAIL_LOAD_LIMIT(limit) FILCH_DETAIL_LOAD_RELAXED(limit)
#endif

/* These compare a value with a relaxed load of a cursor's field. gcc before version 16 spends a separate instruction on
 * an atomic load, so the comparison is written out. On x86-64 its aligned memory operand is read atomically. */
#if FILCH_DETAIL_GCC_X86_64
#define FILCH_DETAIL_COMPARE(value, condition_code, field)                           \
  __extension__({                                                                    \
    bool filch_holds;                                                                \
    __asm__ volatile("cmp {%2, %1|%1, %2}"                                           \
                     : "=@cc" condition_code(filch_holds)                            \
                     : "r"(value), "m"(*FILCH_DETAIL_CAST(const int64_t *, field))); \
    filch_holds;                                                                     \
  })
#define FILCH_DETAIL_IS_BELOW(value, field) FILCH_DETAIL_COMPARE(value, "l", field)
#define FILCH_DETAIL_IS_EQUAL(value, field) FILCH_DETAIL_COMPARE(value, "e", field)
#else
#define FILCH_DETAIL_IS_BELOW(value, field) ((value) < FILCH_DETAIL_LOAD_LIMIT(field))
#define FILCH_DETAIL_IS_EQUAL(value, field) ((value) == FILCH_DETAIL_LOAD_RELAXED(field))
#endif

/* Appends an entry, and gives the new bottom in `end`. If it returns false, the slow path must finish the push. */
FILCH_DETAIL_INLINE bool filch_detail_cursor_push(filch_detail_cursor *cursor, void *entry, int64_t *end) {
  const int64_t index = FILCH_DETAIL_LOAD_RELAXED(&cursor->bottom);
  const uintptr_t slot = cursor->origin + FILCH_DETAIL_CONVERT(uintptr_t, index) * sizeof(filch_detail_slot);
  FILCH_DETAIL_STORE_RELAXED(FILCH_DETAIL_CAST(filch_detail_slot *, slot), entry);
  *end = index + 1;
  FILCH_DETAIL_STORE_RELEASE(&cursor->bottom, index + 1); /* Pairs with a forcing thief's read of bottom. */
  FILCH_DETAIL_COMPILER_BARRIER();                        /* Pairs with that thief's heavy fence. */
  return FILCH_DETAIL_IS_BELOW(index + 1, &cursor->push_limit);
}

/* Removes the newest entry. `end` is the current bottom. If it returns false, the slow path must finish the pop.
 * The caller passes the `end` that its push gave, so that this store does not wait for a load of bottom. */
FILCH_DETAIL_INLINE bool filch_detail_cursor_pop(filch_detail_cursor *cursor, int64_t end) {
  FILCH_DETAIL_STORE_RELEASE(&cursor->bottom, end - 1); /* As in push: a thief may read either store. */
  FILCH_DETAIL_COMPILER_BARRIER();                      /* Pairs with a forcing thief's heavy fence. */
  return !FILCH_DETAIL_IS_BELOW(end - 1, &cursor->pop_limit);
}

#endif
