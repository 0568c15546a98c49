#include "runtime/groups/group_deque.h"

#include <stdlib.h>
#include <string.h>

#include "deque/tsan.h"

enum {
  FIRST_CAPACITY = 4096,
  CLAIMED_BYTES = 2048,
  FULL_WEIGHT = 1 << 20, /* Large arguments fill a lane sooner, */
  FEWEST_WHEN_FULL = 16, /* but never so soon that thieves starve. */
  MOST_STOLEN = FILCH_LANE_FULL / 2
};

/* It is followed by small arguments, or by a pointer to their parcel. */
typedef struct entry {
  filch_call call;
  uint16_t payload_size;
  uint16_t older_length; /* That of the entry before it. */
  bool has_parcel;
} entry;

static size_t length_for(size_t payload_size) {
  return sizeof(entry) + (payload_size + alignof(entry) - 1) / alignof(entry) * alignof(entry);
}

static entry *entry_at(const filch_lane *lane, size_t offset) { return (entry *)(void *)(lane->bytes + offset); }

static filch_parcel *parcel_of(const entry *queued) {
  void *parcel = NULL;
  if (queued->has_parcel) memcpy(&parcel, queued + 1, sizeof parcel);
  return parcel;
}

static size_t weight_of(const filch_parcel *parcel) { return parcel != NULL ? parcel->capacity : 0; }

/* ---- Parcels ---- */

filch_parcel *filch_parcel_pack(filch_lane *lane, const void *args, size_t size) {
  if (size > PTRDIFF_MAX / 2) return NULL;
  filch_spinlock_acquire(&lane->lock);
  filch_parcel *parcel = lane->spares;
  if (parcel != NULL) lane->spares = parcel->next_spare;
  filch_spinlock_release(&lane->lock);

  if (parcel != NULL) FILCH_TSAN_ACQUIRE(parcel);
  if (parcel == NULL || parcel->capacity < size) {
    free(parcel);
    const size_t capacity = (size + FILCH_ARGS_ALIGNMENT - 1) / FILCH_ARGS_ALIGNMENT * FILCH_ARGS_ALIGNMENT;
    parcel = aligned_alloc(alignof(filch_parcel), sizeof *parcel + capacity);
    if (parcel == NULL) return NULL;
    parcel->home = lane;
    parcel->capacity = capacity;
  }
  memcpy(parcel->args, args, size);
  return parcel;
}

void filch_parcel_return(filch_parcel *parcel) {
  filch_lane *const lane = parcel->home;
  FILCH_TSAN_RELEASE(parcel);
  filch_spinlock_acquire(&lane->lock);
  parcel->next_spare = lane->spares;
  lane->spares = parcel;
  filch_spinlock_release(&lane->lock);
}

/* ---- Under the lock ---- */

/* Either way at least half the bytes are then free, so the copying costs each task a constant. */
__attribute__((noinline)) static bool compact_or_grow(filch_lane *lane, size_t length) {
  const size_t used = lane->end - lane->begin;
  const size_t wanted = 2 * (used + length);
  if (wanted <= lane->capacity) {
    memmove(lane->bytes, lane->bytes + lane->begin, used);
  } else {
    size_t capacity = FIRST_CAPACITY;
    while (capacity < wanted) capacity *= 2;
    char *const bytes = malloc(capacity);
    if (bytes == NULL) return false;
    if (used > 0) memcpy(bytes, lane->bytes + lane->begin, used);
    if (lane->owns_bytes) free(lane->bytes);
    lane->bytes = bytes;
    lane->capacity = capacity;
    lane->owns_bytes = true;
  }
  lane->begin = 0;
  lane->end = used;
  return true;
}

static bool make_room(filch_lane *lane, size_t length) {
  return lane->capacity - lane->end >= length || compact_or_grow(lane, length);
}

/* A thief has read these bytes. Writing many at once overlaps the cache misses, which the lock would serialise. */
static void claim_bytes_ahead(filch_lane *lane) {
  const size_t free_bytes = lane->capacity - lane->end;
  const size_t length = free_bytes < CLAIMED_BYTES ? free_bytes : CLAIMED_BYTES;
  for (size_t i = 0; i < length; i += 64) lane->bytes[lane->end + i] = 0;
}

static bool reaches(size_t count, size_t weight) {
  return count >= FILCH_LANE_FULL || (weight >= FULL_WEIGHT && count >= FEWEST_WHEN_FULL);
}

static inline void note_added(filch_lane *lane, size_t added, size_t weight) {
  const size_t count = filch_lane_count(lane) + added;
  atomic_store_explicit(&lane->count, count, memory_order_relaxed);
  lane->weight += weight;
  if (reaches(count, lane->weight)) atomic_store_explicit(&lane->is_full, true, memory_order_relaxed);
}

static inline void note_removed(filch_lane *lane, size_t removed, size_t weight) {
  const size_t count = filch_lane_count(lane) - removed;
  atomic_store_explicit(&lane->count, count, memory_order_relaxed);
  lane->weight -= weight;
  if (count == 0) {
    lane->begin = 0;
    lane->end = 0;
  }
  if (filch_lane_is_full(lane) && (count == 0 || !reaches(2 * count - 1, 2 * lane->weight))) {
    atomic_store_explicit(&lane->is_full, false, memory_order_relaxed);
  }
}

static size_t move_older_half(filch_lane *thief, filch_lane *victim) {
  const size_t half = (filch_lane_count(victim) + 1) / 2;
  const size_t count = half < MOST_STOLEN ? half : MOST_STOLEN;
  size_t length = 0;
  size_t newest_length = 0;
  size_t weight = 0;
  for (size_t i = 0; i < count; i++) {
    const entry *const queued = entry_at(victim, victim->begin + length);
    newest_length = length_for(queued->payload_size);
    length += newest_length;
    weight += weight_of(parcel_of(queued));
  }
  if (count == 0 || !make_room(thief, length)) return 0;

  memcpy(thief->bytes + thief->end, victim->bytes + victim->begin, length);
  entry_at(thief, thief->end)->older_length = (uint16_t)thief->newest_length;
  thief->end += length;
  thief->newest_length = newest_length;
  note_added(thief, count, weight);
  victim->begin += length;
  note_removed(victim, count, weight);
  return count;
}

/* ---- The queue ---- */

bool filch_lane_push(filch_lane *lane, filch_group_task task, filch_group_cleanup cleanup, void *context,
                     const void *args, size_t size) {
  void *parcel = NULL;
  if (size > FILCH_SMALL_ARGS) {
    parcel = filch_parcel_pack(lane, args, size);
    if (parcel == NULL) return false;
    args = &parcel;
    size = sizeof parcel;
  }
  const size_t length = length_for(size);
  filch_spinlock_acquire(&lane->lock);
  const bool has_room = make_room(lane, length);
  if (has_room) {
    entry *const queued = entry_at(lane, lane->end);
    queued->call = (filch_call){task, cleanup, context};
    queued->payload_size = (uint16_t)size;
    queued->older_length = (uint16_t)lane->newest_length;
    queued->has_parcel = parcel != NULL;
    (void)filch_copy_small_args(queued + 1, args, size);
    lane->end += length;
    lane->newest_length = length;
    note_added(lane, 1, weight_of(parcel));
    if (lane->end % CLAIMED_BYTES < length && filch_lane_count(lane) >= MOST_STOLEN) claim_bytes_ahead(lane);
  }
  filch_spinlock_release(&lane->lock);
  if (!has_room && parcel != NULL) filch_parcel_return(parcel);
  return has_room;
}

bool filch_lane_pop(filch_lane *lane, filch_held_task *held) {
  filch_spinlock_acquire(&lane->lock);
  const bool has_task = filch_lane_count(lane) > 0;
  if (has_task) {
    lane->end -= lane->newest_length;
    const entry *const queued = entry_at(lane, lane->end);
    lane->newest_length = queued->older_length;
    held->call = queued->call;
    held->parcel = parcel_of(queued);
    if (held->parcel != NULL) {
      held->args = held->parcel->args;
    } else {
      held->args = filch_copy_small_args(held->small_args, queued + 1, queued->payload_size);
    }
    note_removed(lane, 1, weight_of(held->parcel));
  }
  filch_spinlock_release(&lane->lock);
  return has_task;
}

/* Two thieves may rob each other, so the locks are taken in the order of their addresses. */
size_t filch_lane_steal(filch_lane *thief, filch_lane *victim) {
  const bool is_thief_first = (uintptr_t)thief < (uintptr_t)victim;
  filch_spinlock_acquire(is_thief_first ? &thief->lock : &victim->lock);
  filch_spinlock_acquire(is_thief_first ? &victim->lock : &thief->lock);
  const size_t count = move_older_half(thief, victim);
  filch_spinlock_release(&victim->lock);
  filch_spinlock_release(&thief->lock);
  return count;
}

void filch_lane_destroy(filch_lane *lane) {
  if (lane->owns_bytes) free(lane->bytes);
  while (lane->spares != NULL) {
    filch_parcel *const parcel = lane->spares;
    lane->spares = parcel->next_spare;
    free(parcel);
  }
}
