#include "runtime/groups/participants.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "deque/tsan.h"

enum { TABLE_SLOTS = 64 /* One for each bit of `listed`. */ };

typedef struct allocated_table {
  filch_participant_table table;
  alignas(FILCH_CACHE_LINE) filch_participant_slot slots[TABLE_SLOTS];
} allocated_table;

/* Pairs with the addition of a table. It is sequentially consistent for the same reason as listed_in(). */
static filch_participant_table *next_table(const filch_participant_table *table) {
  return atomic_load_explicit(&table->next, memory_order_seq_cst);
}

/* Pairs with listing: a helper that has taken the request sees the bit, or the lister sees that the request is down. */
static uint64_t listed_in(const filch_participant_table *table) {
  return atomic_load_explicit(&table->listed, memory_order_seq_cst);
}

static uint32_t used_slots(const filch_participant_table *table) {
  const uint32_t claimed = atomic_load_explicit(&table->claimed_slots, memory_order_relaxed);
  return claimed < table->capacity ? claimed : table->capacity;
}

/* ---- Arriving and leaving ---- */

static void assign_slot(filch_participant *participant, filch_participant_table *table, uint32_t index) {
  atomic_init(&participant->next_steal_ns, 0);
  atomic_init(&participant->is_listed, false);
  participant->table = table;
  participant->bit = UINT64_C(1) << index;
  table->slots[index].participant = participant;
}

void filch_participants_init(filch_participants *all, filch_participant *creator, uint32_t full_count, void *bytes,
                             size_t capacity) {
  all->first_table = (filch_participant_table){.claimed_slots = 1, .capacity = 1, .slots = &all->first_slot};
  assign_slot(creator, &all->first_table, 0);
  filch_group_deque_init(&creator->deque, full_count, bytes, capacity);
}

/* Null if there is no memory. */
static filch_participant_table *next_or_new_table(filch_participant_table *table) {
  filch_participant_table *next = next_table(table);
  if (next != NULL) return next;
  allocated_table *const added = aligned_alloc(alignof(allocated_table), sizeof *added);
  if (added == NULL) return NULL;
  *added = (allocated_table){.table = {.capacity = TABLE_SLOTS, .slots = added->slots}};
  /* Pairs with next_table(). */
  if (atomic_compare_exchange_strong_explicit(&table->next, &next, &added->table, memory_order_seq_cst,
                                              memory_order_seq_cst))
    return &added->table;
  free(added);
  return next;
}

static filch_participant *add(filch_participants *all, const void *thread, uint32_t full_count) {
  filch_participant *const added = aligned_alloc(alignof(filch_participant), sizeof *added);
  if (added == NULL) return NULL;
  filch_group_deque_init(&added->deque, full_count, NULL, 0);
  FILCH_RACE_POINT("group: participant arriving");
  for (filch_participant_table *table = &all->first_table; table != NULL; table = next_or_new_table(table)) {
    if (used_slots(table) == table->capacity) continue;
    const uint32_t index = atomic_fetch_add_explicit(&table->claimed_slots, 1, memory_order_relaxed);
    if (index >= table->capacity) continue;
    assign_slot(added, table, index);
    atomic_store_explicit(&table->slots[index].thread, thread, memory_order_release); /* Pairs with finding. */
    return added;
  }
  free(added);
  return NULL;
}

filch_participant *filch_participants_find_or_add(filch_participants *all, const void *thread, uint32_t full_count) {
  for (const filch_participant_table *table = next_table(&all->first_table); table != NULL; table = next_table(table)) {
    for (uint32_t i = 0, used = used_slots(table); i < used; i++) {
      /* Pairs with add(), which an earlier thread with the same address may have called. */
      if (atomic_load_explicit(&table->slots[i].thread, memory_order_acquire) == thread)
        return table->slots[i].participant;
    }
  }
  return add(all, thread, full_count);
}

void filch_participants_destroy(filch_participants *all) {
  filch_group_deque_destroy(&all->first_slot.participant->deque);
  FILCH_TSAN_HIDE(); /* A thread that ran no task has told the sanitizer nothing that orders these frees. */
  for (filch_participant_table *table = next_table(&all->first_table), *next = NULL; table != NULL; table = next) {
    FILCH_ASSERT(listed_in(table) == 0);
    for (uint32_t i = 0, used = used_slots(table); i < used; i++) {
      filch_group_deque_destroy(&table->slots[i].participant->deque);
      free(table->slots[i].participant);
    }
    next = next_table(table);
    free(table);
  }
  FILCH_TSAN_SHOW();
}

/* ---- Listing ---- */

bool filch_participant_list(filch_participant *participant) {
  bool is_first = false;
  filch_spinlock_acquire(&participant->deque.lock);
  if (!filch_participant_is_listed(participant) && filch_group_deque_count(&participant->deque) > 0) {
    atomic_store_explicit(&participant->is_listed, true, memory_order_relaxed);
    /* Pairs with listed_in(). Adding sets the bit, and unlike an OR it returns the old word without a retry loop. */
    const uint64_t others =
        atomic_fetch_add_explicit(&participant->table->listed, participant->bit, memory_order_seq_cst);
    FILCH_ASSERT((others & participant->bit) == 0);
    is_first = others == 0;
  }
  filch_spinlock_release(&participant->deque.lock);
  return is_first;
}

void filch_participant_unlist_if_empty(filch_participant *participant) {
  if (!filch_participant_is_listed(participant) || filch_group_deque_count(&participant->deque) > 0) return;
  filch_spinlock_acquire(&participant->deque.lock);
  if (filch_participant_is_listed(participant) && filch_group_deque_count(&participant->deque) == 0) {
    atomic_store_explicit(&participant->is_listed, false, memory_order_relaxed);
    atomic_fetch_sub_explicit(&participant->table->listed, participant->bit, memory_order_seq_cst); /* As in listing. */
  }
  filch_spinlock_release(&participant->deque.lock);
}

/* The words keep changing, so it reads each only once. This is reservoir sampling: each table replaces the choice so
 * far with a probability that is its share of the bits seen so far. */
filch_participant *filch_participants_pick_listed(const filch_participants *all, uint32_t random) {
  const filch_participant_table *chosen = NULL;
  uint64_t bits = 0;
  uint32_t total = 0;
  for (const filch_participant_table *table = &all->first_table; table != NULL; table = next_table(table)) {
    uint64_t listed = listed_in(table);
    if (listed == 0) continue;
    const uint32_t count = (uint32_t)__builtin_popcountll(listed);
    total += count;
    const uint64_t scaled = (uint64_t)random * total;
    random = (uint32_t)scaled;
    uint32_t rank = (uint32_t)(scaled >> 32);
    if (rank >= count) continue;
    for (; rank > 0; rank--) listed &= listed - 1;
    chosen = table;
    bits = listed;
  }
  return chosen != NULL ? chosen->slots[__builtin_ctzll(bits)].participant : NULL;
}
