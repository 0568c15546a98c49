#include "runtime/groups/group_deque.h"

#include <stdlib.h>
#include <string.h>

#include "deque/tsan.h"

enum {
  FIRST_CAPACITY = 4096,
  CLAIMED_BYTES = 2048,
  FULL_LARGE_BYTES = 1 << 20, /* Large arguments fill a deque sooner, */
  FEWEST_WHEN_FULL = 16,      /* but never so soon that thieves starve. */
  MOST_STOLEN = FILCH_GROUP_DEQUE_FULL / 2
};

/* It is followed by small arguments, or by a pointer to their argument buffer. */
typedef struct entry {
  filch_call call;
  uint16_t payload_size;
  uint16_t older_length; /* That of the entry before it. */
  bool has_large_args;
} entry;

static size_t length_for(size_t payload_size) {
  return sizeof(entry) + (payload_size + alignof(entry) - 1) / alignof(entry) * alignof(entry);
}

static entry *entry_at(const filch_group_deque *deque, size_t offset) {
  return (entry *)(void *)(deque->bytes + offset);
}

static filch_large_args *large_args_of(const entry *queued) {
  void *large_args = NULL;
  if (queued->has_large_args) memcpy(&large_args, queued + 1, sizeof large_args);
  return large_args;
}

static size_t large_bytes_of(const filch_large_args *large_args) {
  return large_args != NULL ? large_args->capacity : 0;
}

/* ---- Large arguments ---- */

filch_large_args *filch_large_args_copy(filch_group_deque *deque, const void *args, size_t size) {
  if (size > PTRDIFF_MAX / 2) return NULL;
  filch_spinlock_acquire(&deque->lock);
  filch_large_args *large_args = deque->spares;
  if (large_args != NULL) deque->spares = large_args->next_spare;
  filch_spinlock_release(&deque->lock);

  if (large_args != NULL) FILCH_TSAN_ACQUIRE(large_args);
  if (large_args == NULL || large_args->capacity < size) {
    free(large_args);
    const size_t capacity = (size + FILCH_ARGS_ALIGNMENT - 1) / FILCH_ARGS_ALIGNMENT * FILCH_ARGS_ALIGNMENT;
    large_args = aligned_alloc(alignof(filch_large_args), sizeof *large_args + capacity);
    if (large_args == NULL) return NULL;
    large_args->home = deque;
    large_args->capacity = capacity;
  }
  memcpy(large_args->args, args, size);
  return large_args;
}

void filch_large_args_release(filch_large_args *large_args) {
  filch_group_deque *const deque = large_args->home;
  FILCH_TSAN_RELEASE(large_args);
  filch_spinlock_acquire(&deque->lock);
  large_args->next_spare = deque->spares;
  deque->spares = large_args;
  filch_spinlock_release(&deque->lock);
}

/* ---- Under the lock ---- */

/* Either way at least half the bytes are then free, so the copying costs each task a constant. */
__attribute__((noinline)) static bool compact_or_grow(filch_group_deque *deque, size_t length) {
  const size_t used = deque->end - deque->begin;
  const size_t wanted = 2 * (used + length);
  if (wanted <= deque->capacity) {
    memmove(deque->bytes, deque->bytes + deque->begin, used);
  } else {
    size_t capacity = FIRST_CAPACITY;
    while (capacity < wanted) capacity *= 2;
    char *const bytes = malloc(capacity);
    if (bytes == NULL) return false;
    if (used > 0) memcpy(bytes, deque->bytes + deque->begin, used);
    if (deque->owns_bytes) free(deque->bytes);
    deque->bytes = bytes;
    deque->capacity = capacity;
    deque->owns_bytes = true;
  }
  deque->begin = 0;
  deque->end = used;
  return true;
}

static bool make_room(filch_group_deque *deque, size_t length) {
  return deque->capacity - deque->end >= length || compact_or_grow(deque, length);
}

/* A thief has read these bytes. Writing many at once overlaps the cache misses, which the lock would serialise. */
static void claim_bytes_ahead(filch_group_deque *deque) {
  const size_t free_bytes = deque->capacity - deque->end;
  const size_t length = free_bytes < CLAIMED_BYTES ? free_bytes : CLAIMED_BYTES;
  for (size_t i = 0; i < length; i += 64) deque->bytes[deque->end + i] = 0;
}

static bool is_over_limit(size_t count, size_t large_bytes) {
  return count >= FILCH_GROUP_DEQUE_FULL || (large_bytes >= FULL_LARGE_BYTES && count >= FEWEST_WHEN_FULL);
}

static inline void note_added(filch_group_deque *deque, size_t added, size_t large_bytes) {
  const size_t count = filch_group_deque_count(deque) + added;
  atomic_store_explicit(&deque->count, count, memory_order_relaxed);
  deque->large_bytes += large_bytes;
  if (is_over_limit(count, deque->large_bytes)) atomic_store_explicit(&deque->is_full, true, memory_order_relaxed);
}

static inline void note_removed(filch_group_deque *deque, size_t removed, size_t large_bytes) {
  const size_t count = filch_group_deque_count(deque) - removed;
  atomic_store_explicit(&deque->count, count, memory_order_relaxed);
  deque->large_bytes -= large_bytes;
  if (count == 0) {
    deque->begin = 0;
    deque->end = 0;
  }
  if (filch_group_deque_is_full(deque) && (count == 0 || !is_over_limit(2 * count - 1, 2 * deque->large_bytes))) {
    atomic_store_explicit(&deque->is_full, false, memory_order_relaxed);
  }
}

static size_t move_older_half(filch_group_deque *thief, filch_group_deque *victim) {
  const size_t half = (filch_group_deque_count(victim) + 1) / 2;
  const size_t count = half < MOST_STOLEN ? half : MOST_STOLEN;
  size_t length = 0;
  size_t newest_length = 0;
  size_t large_bytes = 0;
  for (size_t i = 0; i < count; i++) {
    const entry *const queued = entry_at(victim, victim->begin + length);
    newest_length = length_for(queued->payload_size);
    length += newest_length;
    large_bytes += large_bytes_of(large_args_of(queued));
  }
  if (count == 0 || !make_room(thief, length)) return 0;

  memcpy(thief->bytes + thief->end, victim->bytes + victim->begin, length);
  entry_at(thief, thief->end)->older_length = (uint16_t)thief->newest_length;
  thief->end += length;
  thief->newest_length = newest_length;
  note_added(thief, count, large_bytes);
  victim->begin += length;
  note_removed(victim, count, large_bytes);
  return count;
}

/* ---- The queue ---- */

bool filch_group_deque_push(filch_group_deque *deque, filch_group_task task, filch_group_cleanup cleanup, void *context,
                            const void *args, size_t size) {
  void *large_args = NULL;
  if (size > FILCH_SMALL_ARGS) {
    large_args = filch_large_args_copy(deque, args, size);
    if (large_args == NULL) return false;
    args = &large_args;
    size = sizeof large_args;
  }
  const size_t length = length_for(size);
  filch_spinlock_acquire(&deque->lock);
  const bool has_room = make_room(deque, length);
  if (has_room) {
    entry *const queued = entry_at(deque, deque->end);
    queued->call = (filch_call){task, cleanup, context};
    queued->payload_size = (uint16_t)size;
    queued->older_length = (uint16_t)deque->newest_length;
    queued->has_large_args = large_args != NULL;
    (void)filch_copy_small_args(queued + 1, args, size);
    deque->end += length;
    deque->newest_length = length;
    note_added(deque, 1, large_bytes_of(large_args));
    if (deque->end % CLAIMED_BYTES < length && filch_group_deque_count(deque) >= MOST_STOLEN) claim_bytes_ahead(deque);
  }
  filch_spinlock_release(&deque->lock);
  if (!has_room && large_args != NULL) filch_large_args_release(large_args);
  return has_room;
}

bool filch_group_deque_pop(filch_group_deque *deque, filch_taken_task *taken) {
  filch_spinlock_acquire(&deque->lock);
  const bool has_task = filch_group_deque_count(deque) > 0;
  if (has_task) {
    deque->end -= deque->newest_length;
    const entry *const queued = entry_at(deque, deque->end);
    deque->newest_length = queued->older_length;
    taken->call = queued->call;
    taken->large_args = large_args_of(queued);
    if (taken->large_args != NULL) {
      taken->args = taken->large_args->args;
    } else {
      taken->args = filch_copy_small_args(taken->small_args, queued + 1, queued->payload_size);
    }
    note_removed(deque, 1, large_bytes_of(taken->large_args));
  }
  filch_spinlock_release(&deque->lock);
  return has_task;
}

/* Two thieves may rob each other, so the locks are taken in the order of their addresses. */
size_t filch_group_deque_steal(filch_group_deque *thief, filch_group_deque *victim) {
  const bool is_thief_first = (uintptr_t)thief < (uintptr_t)victim;
  filch_spinlock_acquire(is_thief_first ? &thief->lock : &victim->lock);
  filch_spinlock_acquire(is_thief_first ? &victim->lock : &thief->lock);
  const size_t count = move_older_half(thief, victim);
  filch_spinlock_release(&victim->lock);
  filch_spinlock_release(&thief->lock);
  return count;
}

void filch_group_deque_destroy(filch_group_deque *deque) {
  if (deque->owns_bytes) free(deque->bytes);
  while (deque->spares != NULL) {
    filch_large_args *const large_args = deque->spares;
    deque->spares = large_args->next_spare;
    free(large_args);
  }
}
