/* The threads that take part in a group, and which of their deques have tasks.
 *
 * Each participant has one bit in a table. While the bit is set the participant is "listed", and thieves look at no
 * others. An owner lists itself when it queues a task, and whoever finds its deque empty unlists it. So a loop of
 * spawns writes nothing shared, and a thief finds a victim, or learns that there is none, from one word for every 64
 * threads. */
#ifndef FILCH_GROUPS_PARTICIPANTS_H
#define FILCH_GROUPS_PARTICIPANTS_H

#include "deque/deque.h"
#include "runtime/groups/group_deque.h"

typedef struct filch_participant_table filch_participant_table;

typedef struct filch_participant {
  /* Thieves use this cache line to take turns, without disturbing the owner. */
  alignas(FILCH_CACHE_LINE) _Atomic int64_t next_steal_ns;
  filch_participant_table *table; /* Constant, like the bit. */
  uint64_t bit;

  alignas(FILCH_CACHE_LINE) _Atomic bool is_listed; /* The owner's copy of the bit. Changed under the deque's lock. */
  filch_group_deque deque;
} filch_participant;

typedef struct filch_participant_slot {
  _Atomic(const void *) thread;
  filch_participant *participant; /* Read only by that thread, after its bit has been seen set, or after the wait. */
} filch_participant_slot;

/* Tables form a list, which only grows until the wait ends. */
struct filch_participant_table {
  _Atomic uint64_t listed;
  _Atomic(filch_participant_table *) next;
  _Atomic uint32_t claimed_slots; /* May pass the capacity. */
  uint32_t capacity;
  filch_participant_slot *slots;
};

/* The first table holds only the group's creator, and needs no allocation. */
typedef struct filch_participants {
  filch_participant_table first_table;
  filch_participant_slot first_slot;
} filch_participants;

/* The last three arguments are for filch_group_deque_init() of the creator's deque. */
void filch_participants_init(filch_participants *all, filch_participant *creator, uint32_t full_count, void *bytes,
                             size_t capacity);

/* Frees all their memory. Every deque must be empty. */
void filch_participants_destroy(filch_participants *all);

/* For a thread other than the creator, which passes an address that identifies it. Null if there is no memory. */
filch_participant *filch_participants_find_or_add(filch_participants *all, const void *thread, uint32_t full_count);

/* Pairs with the arrival of the first participant after the creator. */
static inline bool filch_participants_have_others(const filch_participants *all) {
  return atomic_load_explicit(&all->first_table.next, memory_order_seq_cst) != NULL;
}

/* A listed participant, chosen by the random number. Null if there is none. */
filch_participant *filch_participants_pick_listed(const filch_participants *all, uint32_t random);

/* Call it after adding to the deque. Returns true if no other participant in the table was listed: thieves may then
 * have left, and the caller must post the group's request. */
bool filch_participant_list(filch_participant *participant);

void filch_participant_unlist_if_empty(filch_participant *participant);

/* For the only participant, once its deque is empty and no other thread is in the group. */
static inline void filch_participant_reset(filch_participant *participant) {
  atomic_store_explicit(&participant->next_steal_ns, 0, memory_order_relaxed);
  atomic_store_explicit(&participant->is_listed, false, memory_order_relaxed);
  atomic_store_explicit(&participant->table->listed, 0, memory_order_relaxed);
}

/* For the owner, after a push. The deque's lock orders it after any unlisting that missed the pushed task. */
static inline bool filch_participant_is_listed(const filch_participant *participant) {
  return atomic_load_explicit(&participant->is_listed, memory_order_relaxed);
}

#endif
