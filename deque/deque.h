/* A growable, lock-free Chase-Lev deque of pointers, whose owner needs no fence. docs/deque.md has the protocol. */
#ifndef FILCH_DEQUE_DEQUE_H
#define FILCH_DEQUE_DEQUE_H

#include <filch/detail/cursor.h>
#include <stdalign.h>

/* Two lines of 64 bytes, which processors fetch in pairs. */
#define FILCH_CACHE_LINE 128

typedef enum filch_deque_mode {
  FILCH_DEQUE_FENCED, /* Every entry is public. */
  FILCH_DEQUE_SPLIT,  /* The newest entries are private, so thieves need a heavy fence. */
  FILCH_DEQUE_SOLO    /* There are no thieves. */
} filch_deque_mode;

/* Between the owner's operations, top <= split <= bottom < top + capacity. */
typedef struct filch_raw_deque {
  alignas(FILCH_CACHE_LINE) _Atomic int64_t top; /* Anyone raises it by CAS; the owner also when it is empty. */
  _Atomic uint64_t split_word;                   /* Anyone, by CAS. See split_word.h. */
  _Atomic(struct filch_ring *) ring;             /* The owner writes it. */
  _Atomic int64_t capacity_hint;         /* That of `ring`, for thieves to prefetch by before they may read the ring. */
  struct filch_ring *first_ring;         /* Constant. */
  _Atomic(filch_detail_cursor *) cursor; /* The owner writes it. Null while detached. */
  _Atomic uint32_t visitors;             /* Thieves that are using the cursor, or any ring but the first. */

  alignas(FILCH_CACHE_LINE) filch_deque_mode mode; /* The owner's. It may change it between operations. */
  struct filch_ring *grown_rings;                  /* The owner's: all but the first, newest first. */
} filch_raw_deque;

/* The capacity is a power of two, at least 2, and the first index is not negative. Indices do not wrap: they must stay
 * two laps of the ring below INT64_MAX. False if there is no memory. */
bool filch_raw_deque_init(filch_raw_deque *deque, filch_deque_mode mode, uint32_t capacity, int64_t first_index);
void filch_raw_deque_destroy(filch_raw_deque *deque);

/* ---- The owner ---- */

typedef struct filch_deque_result {
  bool succeeded;    /* The push was kept, or the pop got its entry. */
  bool needs_notify; /* Entries became public, or the deque was unsealed: thieves that sleep should be told. */
} filch_deque_result;

/* The owner works through a cursor, which may be thread-local. Detaching publishes every entry, returns whether thieves
 * need a notification, and calls `nap` until no thief is using the cursor. Any thread may then attach. */
void filch_deque_attach(filch_raw_deque *deque, filch_detail_cursor *cursor);
bool filch_deque_detach(filch_raw_deque *deque, void (*nap)(void));

/* A push fails only when the ring cannot grow, and a pop when the deque is empty. */
filch_deque_result filch_raw_deque_push(filch_raw_deque *deque, void *entry);
filch_deque_result filch_raw_deque_pop(filch_raw_deque *deque, void **entry);

/* The slow halves, for callers that inline the fast ones. */
filch_deque_result filch_deque_finish_push(filch_raw_deque *deque);
filch_deque_result filch_deque_finish_pop(filch_raw_deque *deque);

/* The next three return whether sleeping thieves need a notification. */

/* If nothing is public, publishes some entries, or seals the deque if it has none. */
bool filch_deque_replenish(filch_raw_deque *deque);

/* Leaves an empty deque as if its last entry had just been stolen, so that pushes are fast. */
bool filch_deque_open(filch_raw_deque *deque);

/* Publishes every entry, and makes the next push slow. Solo mode ignores it. */
bool filch_deque_seal(filch_raw_deque *deque);

/* Both count entries that a thief is just taking. */
static inline int64_t filch_deque_size(const filch_raw_deque *deque) {
  const filch_detail_cursor *const cursor = atomic_load_explicit(&deque->cursor, memory_order_relaxed);
  const int64_t bottom = atomic_load_explicit(&cursor->bottom, memory_order_relaxed);
  return bottom - atomic_load_explicit(&deque->top, memory_order_acquire); /* Pairs with the thieves' CAS. */
}

bool filch_deque_wants_entries(const filch_raw_deque *deque);

/* ---- Thieves ---- */

typedef enum filch_deque_state { FILCH_DEQUE_SEALED, FILCH_DEQUE_OPEN, FILCH_DEQUE_ASKED } filch_deque_state;

typedef struct filch_deque_view {
  int64_t top;          /* The oldest entry's index. */
  int64_t public_count; /* Never negative. */
  filch_deque_state state;
  uint64_t split_word; /* Changes with each of the owner's slow operations. */
} filch_deque_view;

/* Sequentially consistent, as the owner's writes to the state are. */
filch_deque_view filch_deque_look(const filch_raw_deque *deque);

/* Takes the oldest of the view's entries that other thieves have left. The view must show one. Success means that the
 * entry has been in the deque ever since the look. */
bool filch_raw_deque_steal(filch_raw_deque *deque, const filch_deque_view *view, void **entry);

/* Asks the owner of an open deque to publish at its next operation. False if the view is out of date. */
bool filch_deque_ask(filch_raw_deque *deque, const filch_deque_view *view);

/* A hint, which costs the owner a cache miss. */
bool filch_deque_seems_to_hide_entries(filch_raw_deque *deque);

enum { FILCH_DEQUE_FORCE_BATCH = 32 };

/* Publishes all the entries of each deque that is asked, and seals it, unless its owner answers first. The heavy fence
 * must act as a full fence on every owner's thread, or return false; this function then does the same. */
bool filch_deque_force(filch_raw_deque *const *deques, size_t count, bool (*heavy_fence)(void));

#endif
