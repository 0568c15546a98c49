/* The owner's slow path. */
#include "deque/assertion.h"
#include "deque/deque.h"
#include "deque/race_point.h"
#include "deque/ring.h"
#include "deque/split_word.h"

/* With this many entries queued, a thief that turns up has work until the owner's next operation. */
static const int64_t enough_entries = 4;

typedef enum occasion { AFTER_PUSH, AFTER_POP, TO_SEAL } occasion;

static int64_t min_index(int64_t left, int64_t right) { return left < right ? left : right; }
static int64_t max_index(int64_t left, int64_t right) { return left > right ? left : right; }

static filch_detail_cursor *cursor_of(const filch_raw_deque *deque) {
  return atomic_load_explicit(&deque->cursor, memory_order_relaxed);
}

static int64_t bottom_of(const filch_raw_deque *deque) {
  return atomic_load_explicit(&cursor_of(deque)->bottom, memory_order_relaxed);
}

static void set_bottom(filch_raw_deque *deque, int64_t bottom) {
  atomic_store_explicit(&cursor_of(deque)->bottom, bottom, memory_order_release); /* Pairs with a forcing thief. */
}

/* Acquire pairs with the thieves' CAS: they have read the slots below it, which may now be reused. */
static int64_t top_of(const filch_raw_deque *deque) { return atomic_load_explicit(&deque->top, memory_order_acquire); }

static filch_deque_state state_of(const filch_raw_deque *deque) {
  return filch_word_state(atomic_load_explicit(&deque->split_word, memory_order_relaxed));
}

/* Points the cursor at the lap of the ring that holds bottom, and returns the lap's first index. */
static int64_t aim(filch_detail_cursor *cursor, filch_ring *ring, int64_t bottom) {
  const int64_t lap = bottom & ~(ring->capacity - 1);
  cursor->origin = (uintptr_t)ring->slots - (uintptr_t)lap * sizeof(filch_detail_slot);
  return lap;
}

/* Lets the fast path run within this lap, between split and a full ring. */
static void open_limits(filch_raw_deque *deque, int64_t lap, int64_t top, int64_t split) {
  const filch_ring *const ring = filch_ring_of_owner(deque);
  /* Only a slow pop can give back a ring, and in solo mode even the last entry is private. */
  const int64_t lowest_fast = filch_ring_is_oversized(ring) ? max_index(lap, top + 1) : lap;
  filch_cursor_set_limits(cursor_of(deque), min_index(lap, top) + ring->capacity, max_index(lowest_fast, split),
                          deque->mode == FILCH_DEQUE_SOLO ? INT64_MIN : top + enough_entries);
}

/* Chooses split and the state, and sets the limits to match. Returns whether there needs a notification. */
static bool settle(filch_raw_deque *deque, occasion when) {
  filch_detail_cursor *const cursor = cursor_of(deque);
  const int64_t bottom = bottom_of(deque);
  const int64_t lap = aim(cursor, filch_ring_of_owner(deque), bottom);
  const bool is_solo = deque->mode == FILCH_DEQUE_SOLO;
  const bool shares_all = deque->mode == FILCH_DEQUE_FENCED || when == TO_SEAL;

  /* Acquire, here and on failure, pairs with a thief's CAS: the trips that it made before then precede our limits. */
  uint64_t word = atomic_load_explicit(&deque->split_word, memory_order_acquire);
  for (;;) {
    const filch_deque_state state = filch_word_state(word);
    const int64_t top = top_of(deque);
    const int64_t split = min_index(max_index(bottom + filch_word_split_above(word, bottom), top), bottom);
    const bool is_wanted = !is_solo && (state != FILCH_DEQUE_OPEN || top >= split);
    const int64_t hidden = bottom - split;
    const int64_t next_split = shares_all ? bottom : split + (is_wanted ? (hidden + 1) / 2 : 0);
    const bool seals = shares_all || (is_wanted && next_split == bottom && when == AFTER_POP);

    FILCH_ASSERT(split <= next_split && next_split <= bottom && bottom - top < filch_ring_of_owner(deque)->capacity);
    if (seals) {
      filch_cursor_trip(cursor);
    } else {
      open_limits(deque, lap, top, next_split);
    }
    FILCH_RACE_POINT("settle: limits written");
    /* Releases the entries and the limits. It is also the fence of a public take, and of the sleep protocol. */
    const uint64_t next = filch_word_after(word, seals ? FILCH_DEQUE_SEALED : FILCH_DEQUE_OPEN, next_split);
    if (atomic_compare_exchange_strong_explicit(&deque->split_word, &word, next, memory_order_seq_cst,
                                                memory_order_acquire)) {
      return !is_solo && (next_split > split || (state == FILCH_DEQUE_SEALED && !seals));
    }
  }
}

/* Settles a deque that is known to be empty, so that no thief can move top. */
static void settle_empty(filch_raw_deque *deque, int64_t top) {
  FILCH_ASSERT(top_of(deque) == top);
  filch_ring_shrink(deque);
  const int64_t capacity = filch_ring_of_owner(deque)->capacity;
  const int64_t left_in_lap = capacity - (top & (capacity - 1));
  const int64_t fresh = left_in_lap < capacity / 2 ? top + left_in_lap : top;
  /* Pairs with a thief's look. Top goes first, so a thief that sees the skipped indices as public fails its CAS. */
  if (fresh != top) atomic_store_explicit(&deque->top, fresh, memory_order_seq_cst);
  set_bottom(deque, fresh);
  (void)settle(deque, AFTER_POP);
}

void filch_deque_attach(filch_raw_deque *deque, filch_detail_cursor *cursor) {
  const int64_t top = top_of(deque);
  const uint64_t sealed = atomic_load_explicit(&deque->split_word, memory_order_relaxed);
  FILCH_ASSERT(cursor_of(deque) == NULL && filch_word_state(sealed) == FILCH_DEQUE_SEALED);
  const int64_t bottom = top + filch_word_split_above(sealed, top);
  atomic_store_explicit(&cursor->bottom, bottom, memory_order_relaxed);
  (void)aim(cursor, filch_ring_of_owner(deque), bottom);
  filch_cursor_trip(cursor);
  atomic_store_explicit(&deque->cursor, cursor, memory_order_release); /* Pairs with a visitor's load. */
  if (deque->mode == FILCH_DEQUE_SOLO) (void)settle(deque, AFTER_POP);
}

/* A visit lasts a few cache misses. One that outlasts these looks has lost its CPU, perhaps to this very thread. */
enum { LOOKS_BEFORE_NAP = 4096 };

bool filch_deque_detach(filch_raw_deque *deque, void (*nap)(void)) {
  const bool needs_notify = settle(deque, TO_SEAL);
  /* Both pair with a visitor's count and then load: it is seen here, or it sees no cursor. */
  atomic_store_explicit(&deque->cursor, NULL, memory_order_seq_cst);
  for (uint32_t look = 1; atomic_load_explicit(&deque->visitors, memory_order_seq_cst) != 0; look++) {
    if (look % LOOKS_BEFORE_NAP != 0) continue;
    FILCH_RACE_POINT("detach: waiting");
    nap();
  }
  return needs_notify;
}

filch_deque_result filch_deque_finish_pop(filch_raw_deque *deque) {
  const int64_t index = bottom_of(deque);
  int64_t top = top_of(deque);
  if (top < index) {
    const bool needs_notify = settle(deque, AFTER_POP);
    FILCH_RACE_POINT("pop: split lowered");
    /* Pairs with a thief's look: it sees the lower split, or we see the top that it started from. */
    top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
    if (top < index) return (filch_deque_result){.succeeded = true, .needs_notify = needs_notify};
  }
  FILCH_RACE_POINT("pop: last entry");
  /* Races the thieves' CAS. Failure acquires, as top_of does. */
  const bool won = top == index && atomic_compare_exchange_strong_explicit(&deque->top, &top, index + 1,
                                                                           memory_order_seq_cst, memory_order_acquire);
  settle_empty(deque, index + 1);
  return (filch_deque_result){.succeeded = won};
}

filch_deque_result filch_deque_finish_push(filch_raw_deque *deque) {
  const int64_t bottom = bottom_of(deque);
  const int64_t top = top_of(deque);
  if (bottom - top < filch_ring_of_owner(deque)->capacity || filch_ring_grow(deque, top, bottom)) {
    return (filch_deque_result){.succeeded = true, .needs_notify = settle(deque, AFTER_PUSH)};
  }
  /* The next push needs a free slot. A thief may have forced this entry out, so take it back by the full protocol. */
  set_bottom(deque, bottom - 1);
  const filch_deque_result taken_back = filch_deque_finish_pop(deque);
  return (filch_deque_result){.succeeded = !taken_back.succeeded, .needs_notify = taken_back.needs_notify};
}

filch_deque_result filch_raw_deque_push(filch_raw_deque *deque, void *entry) {
  int64_t end = 0;
  if (filch_detail_cursor_push(cursor_of(deque), entry, &end)) return (filch_deque_result){.succeeded = true};
  return filch_deque_finish_push(deque);
}

filch_deque_result filch_raw_deque_pop(filch_raw_deque *deque, void **entry) {
  const int64_t bottom = bottom_of(deque);
  *entry = atomic_load_explicit(filch_ring_slot(filch_ring_of_owner(deque), bottom - 1), memory_order_relaxed);
  if (filch_detail_cursor_pop(cursor_of(deque), bottom)) return (filch_deque_result){.succeeded = true};
  return filch_deque_finish_pop(deque);
}

bool filch_deque_replenish(filch_raw_deque *deque) {
  const filch_deque_view view = filch_deque_look(deque);
  if (view.state == FILCH_DEQUE_SEALED || view.public_count > 0) return false;
  return settle(deque, AFTER_POP);
}

bool filch_deque_open(filch_raw_deque *deque) { return settle(deque, AFTER_PUSH); }

bool filch_deque_seal(filch_raw_deque *deque) {
  return deque->mode != FILCH_DEQUE_SOLO && state_of(deque) != FILCH_DEQUE_SEALED && settle(deque, TO_SEAL);
}

bool filch_deque_wants_entries(const filch_raw_deque *deque) {
  if (deque->mode == FILCH_DEQUE_SOLO) return false;
  return filch_deque_size(deque) < enough_entries || state_of(deque) == FILCH_DEQUE_ASKED;
}
