/* Stealing, asking and forcing. */
#include "deque/assertion.h"
#include "deque/deque.h"
#include "deque/race_point.h"
#include "deque/ring.h"
#include "deque/split_word.h"

/* Pairs with the owner's withdrawal of the cursor or of a ring, and its check for visitors. */
static void begin_visit(filch_raw_deque *deque) {
  atomic_fetch_add_explicit(&deque->visitors, 1, memory_order_seq_cst);
}

/* Pairs with that check: the visit is over before the owner frees anything. */
static void end_visit(filch_raw_deque *deque) { atomic_fetch_sub_explicit(&deque->visitors, 1, memory_order_release); }

static filch_detail_cursor *visit_cursor(filch_raw_deque *deque) {
  begin_visit(deque);
  filch_detail_cursor *const cursor = atomic_load_explicit(&deque->cursor, memory_order_seq_cst); /* As above. */
  FILCH_RACE_POINT("visit: cursor loaded");
  return cursor;
}

static void trip(filch_raw_deque *deque) {
  filch_detail_cursor *const cursor = visit_cursor(deque);
  if (cursor != NULL) filch_cursor_trip(cursor);
  end_visit(deque);
}

/* False if the owner has detached. */
static bool read_bottom(filch_raw_deque *deque, int64_t *bottom) {
  const filch_detail_cursor *const cursor = visit_cursor(deque);
  /* Pairs with the owner's push: the entries below it, and what they point to, are written. */
  if (cursor != NULL) *bottom = atomic_load_explicit(&cursor->bottom, memory_order_acquire);
  end_visit(deque);
  return cursor != NULL;
}

filch_deque_view filch_deque_look(const filch_raw_deque *deque) {
  /* Both pair with a public take, which writes split and then reads top. */
  const int64_t top = atomic_load_explicit(&deque->top, memory_order_seq_cst);
  FILCH_RACE_POINT("look: top loaded");
  const uint64_t word = atomic_load_explicit(&deque->split_word, memory_order_seq_cst);
  const int64_t count = filch_word_split_above(word, top);
  return (filch_deque_view){
      .top = top, .public_count = count > 0 ? count : 0, .state = filch_word_state(word), .split_word = word};
}

/* Fetches the slots that a second try may need, since a miss would give the deque's cache line to the next thief. The
 * ring may have been freed, so this only computes addresses. */
static void prefetch_slots(const filch_raw_deque *deque, const filch_ring *ring, const filch_deque_view *view) {
  enum { MOST_SLOTS = 128, SLOTS_PER_LINE = 64 / sizeof(filch_detail_slot) };
  const int64_t mask = atomic_load_explicit(&deque->capacity_hint, memory_order_relaxed) - 1;
  const uintptr_t slots = (uintptr_t)ring + offsetof(filch_ring, slots);
  for (int64_t ahead = 0; ahead < view->public_count && ahead < MOST_SLOTS; ahead += SLOTS_PER_LINE) {
    __builtin_prefetch((const void *)(slots + (uintptr_t)((view->top + ahead) & mask) * sizeof(filch_detail_slot)));
  }
}

/* A thief that loses to another has just been given the cache line, so an immediate second try usually wins. That try
 * is a new look, which must find the view's split word, and a new steal. */
static bool steal_from(filch_raw_deque *deque, filch_ring *ring, const filch_deque_view *view, void **entry) {
  FILCH_RACE_POINT("steal: ring loaded");
  int64_t top = view->top;
  do {
    *entry = atomic_load_explicit(filch_ring_slot(ring, top), memory_order_relaxed);
    __builtin_prefetch(*entry); /* Its miss overlaps that of the CAS. */
    FILCH_RACE_POINT("steal: entry read");
    /* Races other thieves and the owner's last take, and releases the slot for reuse. A failure is a look at top. */
    if (atomic_compare_exchange_strong_explicit(&deque->top, &top, top + 1, memory_order_seq_cst,
                                                memory_order_seq_cst)) {
      return true;
    }
  } while (top - view->top < view->public_count &&
           atomic_load_explicit(&deque->split_word, memory_order_seq_cst) == view->split_word);
  return false;
}

bool filch_raw_deque_steal(filch_raw_deque *deque, const filch_deque_view *view, void **entry) {
  FILCH_ASSERT(view->public_count > 0);
  /* Pairs with growth, whose copies it must see. The first ring is never freed, so reading it needs no visit. */
  filch_ring *const seen = atomic_load_explicit(&deque->ring, memory_order_acquire);
  prefetch_slots(deque, seen, view);
  if (seen == deque->first_ring) return steal_from(deque, seen, view, entry);
  begin_visit(deque);
  filch_ring *const ring = atomic_load_explicit(&deque->ring, memory_order_seq_cst); /* See begin_visit. */
  const bool has_entry = steal_from(deque, ring, view, entry);
  end_visit(deque);
  return has_entry;
}

bool filch_deque_ask(filch_raw_deque *deque, const filch_deque_view *view) {
  uint64_t word = view->split_word;
  const uint64_t asked = filch_word_after(word, FILCH_DEQUE_ASKED, (uint32_t)word);
  /* Pairs with settling, so that the limits which came with this word precede the trip. */
  if (view->state != FILCH_DEQUE_OPEN ||
      !atomic_compare_exchange_strong_explicit(&deque->split_word, &word, asked, memory_order_seq_cst,
                                               memory_order_relaxed)) {
    return false;
  }
  FILCH_RACE_POINT("ask: state written");
  trip(deque);
  return true;
}

bool filch_deque_seems_to_hide_entries(filch_raw_deque *deque) {
  int64_t bottom = 0;
  return read_bottom(deque, &bottom) &&
         filch_word_split_above(atomic_load_explicit(&deque->split_word, memory_order_relaxed), bottom) < 0;
}

static void seal_at_bottom(filch_raw_deque *deque, uint64_t word) {
  int64_t bottom = 0;
  if (!read_bottom(deque, &bottom)) return;
  FILCH_RACE_POINT("force: bottom read");
  /* Bottom is below split while the owner is on its way to a public take. Only the owner lowers split. */
  const int64_t above = filch_word_split_above(word, bottom);
  const uint64_t sealed = filch_word_after(word, FILCH_DEQUE_SEALED, above > 0 ? bottom + above : bottom);
  /* Passes the entries on to other thieves' looks. It fails if the owner has settled, perhaps undoing the trip. */
  (void)atomic_compare_exchange_strong_explicit(&deque->split_word, &word, sealed, memory_order_seq_cst,
                                                memory_order_relaxed);
}

static bool force_batch(filch_raw_deque *const *deques, size_t count, bool (*heavy_fence)(void)) {
  uint64_t words[FILCH_DEQUE_FORCE_BATCH];
  bool is_any_asked = false;
  for (size_t i = 0; i < count; i++) {
    /* Pairs with settling, as in an ask. The asker may not have tripped the limits yet, so trip them again. */
    words[i] = atomic_load_explicit(&deques[i]->split_word, memory_order_acquire);
    if (filch_word_state(words[i]) != FILCH_DEQUE_ASKED) continue;
    trip(deques[i]);
    is_any_asked = true;
  }
  if (!is_any_asked) return true;
  FILCH_RACE_POINT("force: tripped");
  if (!heavy_fence()) return false;
  for (size_t i = 0; i < count; i++) {
    if (filch_word_state(words[i]) == FILCH_DEQUE_ASKED) seal_at_bottom(deques[i], words[i]);
  }
  return true;
}

bool filch_deque_force(filch_raw_deque *const *deques, size_t count, bool (*heavy_fence)(void)) {
  for (size_t done = 0; done < count; done += FILCH_DEQUE_FORCE_BATCH) {
    const size_t left = count - done;
    if (!force_batch(deques + done, left < FILCH_DEQUE_FORCE_BATCH ? left : FILCH_DEQUE_FORCE_BATCH, heavy_fence)) {
      return false;
    }
  }
  return true;
}
