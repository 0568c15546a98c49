#include "runtime/pool/tier.h"

#include <stdlib.h>

#include "runtime/pool/future.h"

enum { SMALLEST_SIZE = 16, PREFETCH_DISTANCE = 8 };

static uint64_t own_end(const _Atomic uint64_t *end) { return atomic_load_explicit(end, memory_order_relaxed); }

bool filch_tier_has_slot(filch_tier *tier) {
  const uint64_t tail = own_end(&tier->tail);
  if (tail - tier->head_seen < tier->size) return true;
  tier->head_seen = atomic_load_explicit(&tier->head, memory_order_acquire); /* Pairs with pass_head. */
  return tail - tier->head_seen < tier->size;
}

static void place(filch_tier *tier, uint64_t index, const filch_entry *entry) {
  *filch_tier_slot(tier, index) = *entry;
  if (entry->future == NULL) return;
  entry->future->tier = tier;
  entry->future->index = index;
}

void filch_tier_push(filch_tier *tier, const filch_entry *entry) {
  const uint64_t tail = own_end(&tier->tail);
  place(tier, tail, entry);
  /* Releases the slot to the head's look, and comes before the submitter's look at the request. */
  atomic_store_explicit(&tier->tail, tail + 1, memory_order_seq_cst);
  /* A worker read that slot last, and the store above would wait for its line. */
  if (tail + PREFETCH_DISTANCE - tier->head_seen < tier->size) {
    filch_cpu_prefetch_for_write(filch_tier_slot(tier, tail + PREFETCH_DISTANCE));
  }
}

bool filch_tier_rebuild(filch_tier *tier) {
  const uint64_t head = own_end(&tier->head);
  const uint64_t tail = own_end(&tier->tail);
  uint64_t jobs = 0;
  for (uint64_t i = head; i != tail; i++) jobs += filch_tier_slot(tier, i)->job != NULL;
  uint64_t size = SMALLEST_SIZE;
  while (size < 2 * jobs) size *= 2;
  if (size > SIZE_MAX / sizeof(filch_entry)) return false;
  filch_entry *const slots = aligned_alloc(alignof(filch_entry), (size_t)size * sizeof *slots);
  if (slots == NULL) return false;

  const filch_tier old = {.slots = tier->slots, .size = tier->size};
  tier->slots = slots;
  tier->size = size;
  uint64_t end = head;
  for (uint64_t i = head; i != tail; i++) {
    if (filch_tier_slot(&old, i)->job != NULL) place(tier, end++, filch_tier_slot(&old, i));
  }
  free(old.slots);
  atomic_store_explicit(&tier->tail, end, memory_order_relaxed);
  tier->tail_seen = end;
  tier->head_seen = head;
  return true;
}

static void pass_head(filch_tier *tier, uint64_t head) {
  atomic_store_explicit(&tier->head, head + 1, memory_order_release); /* Pairs with the look before a slot's reuse. */
}

bool filch_tier_find_job(filch_tier *tier) {
  for (uint64_t head = own_end(&tier->head);; pass_head(tier, head++)) {
    if (head == tier->tail_seen) {
      tier->tail_seen = atomic_load_explicit(&tier->tail, memory_order_seq_cst); /* Pairs with pushing. */
      if (head == tier->tail_seen) return false;
    }
    if (filch_tier_slot(tier, head)->job != NULL) return true;
  }
}

static void copy_out(const filch_tier *tier, uint64_t index, filch_entry *entry) {
  *entry = *filch_tier_slot(tier, index);
  if (entry->future != NULL) entry->future->tier = NULL;
}

void filch_tier_pop(filch_tier *tier, filch_entry *entry) {
  const uint64_t head = own_end(&tier->head);
  if (tier->tail_seen - head > PREFETCH_DISTANCE) __builtin_prefetch(filch_tier_slot(tier, head + PREFETCH_DISTANCE));
  copy_out(tier, head, entry);
  pass_head(tier, head);
}

void filch_tier_pluck(filch_tier *tier, uint64_t index, filch_entry *entry) {
  copy_out(tier, index, entry);
  filch_tier_slot(tier, index)->job = NULL;
}
