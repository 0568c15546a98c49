#include "runtime/groups/group_deque.h"

#include <stdlib.h>
#include <string.h>

#include "deque/assertion.h"
#include "deque/tsan.h"

/* A queued task. Its payload follows it: the small arguments, or a pointer to the large ones. */
typedef struct entry {
  filch_call call;
  uint16_t payload_size;
  uint16_t older_length; /* The length of the entry before this one, so that a pop can step back. */
  bool has_large_args;
} entry;

static size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

static size_t length_for(size_t payload_size) {
  return sizeof(entry) + (payload_size + alignof(entry) - 1) / alignof(entry) * alignof(entry);
}

static entry *entry_at(const filch_group_deque *deque, size_t offset) {
  return (entry *)(void *)(deque->buffer.bytes + offset);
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

/* ---- Making room, under the lock ---- */

static bool has_producer(const filch_group_deque *deque) {
  return deque->pushes_since_pop >= FILCH_GROUP_PRODUCER_PUSHES;
}

/* Either way at least half the buffer is free afterwards, so the copying costs a constant for each task. */
static bool compact_or_grow(filch_group_deque *deque, size_t length) {
  filch_group_buffer *const buffer = &deque->buffer;
  const size_t used = deque->end - deque->begin;
  const size_t wanted = 2 * (used + length);
  if (wanted <= buffer->capacity) {
    memmove(buffer->bytes, buffer->bytes + deque->begin, used);
  } else {
    const size_t capacity = wanted > 2 * buffer->capacity ? wanted : 2 * buffer->capacity;
    char *const bytes = malloc(capacity);
    if (bytes == NULL) return false;
    if (used > 0) memcpy(bytes, buffer->bytes + deque->begin, used);
    if (buffer->is_allocated) free(buffer->bytes);
    *buffer = (filch_group_buffer){.bytes = bytes, .capacity = capacity, .is_allocated = true};
  }
  deque->begin = 0;
  deque->end = used;
  return true;
}

/* A producer's free bytes were last used by a thief, so writing each cache line of them is a miss. Pushes would suffer
 * those misses one at a time, since taking the lock waits for earlier stores. Writing a run of lines here overlaps
 * them. */
__attribute__((noinline)) static bool raise_limit(filch_group_deque *deque, size_t length) {
  if (deque->buffer.capacity - deque->end < length && !compact_or_grow(deque, length)) return false;
  const size_t limit = smaller(deque->end + length + FILCH_GROUP_PREWRITTEN_BYTES, deque->buffer.capacity);
  deque->limit = limit;
  if (has_producer(deque)) {
    char *const bytes = deque->buffer.bytes;
    for (size_t offset = deque->end; offset < limit; offset += 64) bytes[offset] = 0;
    bytes[limit - 1] = 0;
  }
  return true;
}

/* False if there is no memory. */
static bool make_room(filch_group_deque *deque, size_t length) {
  FILCH_ASSERT(deque->begin <= deque->end && deque->end <= deque->limit && deque->limit <= deque->buffer.capacity);
  return deque->end + length <= deque->limit || raise_limit(deque, length);
}

/* ---- Counting, under the lock ---- */

static bool is_over_limit(const filch_group_deque *deque, size_t count, size_t large_bytes) {
  return count >= deque->full_count ||
         (large_bytes >= FILCH_GROUP_FULL_LARGE_BYTES && count >= FILCH_GROUP_FEWEST_WHEN_FULL);
}

static inline void note_added(filch_group_deque *deque, size_t added, size_t large_bytes) {
  const size_t count = filch_group_deque_count(deque) + added;
  atomic_store_explicit(&deque->count, count, memory_order_relaxed);
  if (large_bytes > 0) deque->large_bytes += large_bytes;
  if (is_over_limit(deque, count, large_bytes > 0 ? deque->large_bytes : 0))
    atomic_store_explicit(&deque->is_full, true, memory_order_relaxed);
}

static inline void note_removed(filch_group_deque *deque, size_t removed, size_t large_bytes) {
  FILCH_ASSERT(removed <= filch_group_deque_count(deque) && large_bytes <= deque->large_bytes);
  const size_t count = filch_group_deque_count(deque) - removed;
  FILCH_ASSERT((count == 0) == (deque->begin == deque->end));
  atomic_store_explicit(&deque->count, count, memory_order_relaxed);
  deque->large_bytes -= large_bytes;
  if (count == 0) {
    deque->begin = 0;
    deque->end = 0;
  }
  if (filch_group_deque_is_full(deque) &&
      (count == 0 || !is_over_limit(deque, 2 * count - 1, 2 * deque->large_bytes))) {
    atomic_store_explicit(&deque->is_full, false, memory_order_relaxed);
  }
}

/* ---- The owner's end ---- */

__attribute__((always_inline)) static inline bool push_entry(filch_group_deque *deque, filch_call call,
                                                             const void *payload, size_t size, size_t large_bytes) {
  const size_t length = length_for(size);
  filch_spinlock_acquire(&deque->lock);
  const bool has_room = make_room(deque, length);
  if (has_room) {
    entry *const queued = entry_at(deque, deque->end);
    const uint16_t older_length = deque->newest_length;
    deque->end += length;
    deque->newest_length = (uint16_t)length;
    deque->pushes_since_pop++;
    *queued = (entry){call, (uint16_t)size, older_length, large_bytes > 0};
    (void)filch_copy_small_args(queued + 1, payload, size);
    note_added(deque, 1, large_bytes);
  }
  filch_spinlock_release(&deque->lock);
  return has_room;
}

__attribute__((noinline)) static bool push_large(filch_group_deque *deque, filch_group_task task,
                                                 filch_group_cleanup cleanup, void *context, const void *args,
                                                 size_t size) {
  filch_large_args *const large_args = filch_large_args_copy(deque, args, size);
  if (large_args == NULL) return false;
  const filch_call call = {task, cleanup, context};
  if (push_entry(deque, call, &large_args, sizeof(filch_large_args *), large_args->capacity)) return true;
  filch_large_args_release(large_args);
  return false;
}

bool filch_group_deque_push(filch_group_deque *deque, filch_group_task task, filch_group_cleanup cleanup, void *context,
                            const void *args, size_t size) {
  if (size > FILCH_SMALL_ARGS) return push_large(deque, task, cleanup, context, args, size);
  return push_entry(deque, (filch_call){task, cleanup, context}, args, size, 0);
}

bool filch_group_deque_pop(filch_group_deque *deque, filch_taken_task *taken) {
  filch_spinlock_acquire(&deque->lock);
  const bool has_task = filch_group_deque_count(deque) > 0;
  if (has_task) {
    deque->pushes_since_pop = 0;
    deque->end -= deque->newest_length;
    const entry *const queued = entry_at(deque, deque->end);
    FILCH_ASSERT(length_for(queued->payload_size) == deque->newest_length);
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

/* ---- The thief's end, under both locks ---- */

/* Takes the entries that begin in the older half of the victim's bytes. It copies first, with room for a last entry of
 * any length, and then finds the entries' boundaries in the copy: a memcpy overlaps its cache misses, and a walk from
 * entry to entry does not. */
static size_t move_older_half(filch_group_deque *thief, filch_group_deque *victim) {
  const size_t used = victim->end - victim->begin;
  const size_t half = used / 2;
  const size_t copied = smaller(half + length_for(FILCH_SMALL_ARGS), used);
  if (used == 0 || !make_room(thief, copied)) return 0;
  memcpy(entry_at(thief, thief->end), entry_at(victim, victim->begin), copied);
  entry_at(thief, thief->end)->older_length = thief->newest_length;

  size_t count = 0;
  size_t length = 0;
  size_t newest_length = 0;
  size_t large_bytes = 0;
  for (; length < half; count++) {
    const entry *const queued = entry_at(thief, thief->end + length);
    newest_length = length_for(queued->payload_size);
    length += newest_length;
    large_bytes += large_bytes_of(large_args_of(queued));
  }
  FILCH_ASSERT(length <= copied);
  thief->end += length;
  thief->newest_length = (uint16_t)newest_length;
  note_added(thief, count, large_bytes);
  victim->begin += length;
  note_removed(victim, count, large_bytes);
  return count;
}

/* Takes every task in constant time, in exchange for the thief's empty buffer. */
static size_t exchange_buffers(filch_group_deque *thief, filch_group_deque *victim) {
  const size_t count = filch_group_deque_count(victim);
  const filch_group_buffer empty = thief->buffer;
  thief->buffer = victim->buffer;
  thief->begin = victim->begin;
  thief->end = victim->end;
  thief->limit = victim->limit;
  thief->newest_length = victim->newest_length;
  note_added(thief, count, 0);
  victim->buffer = empty;
  victim->begin = victim->end = victim->limit = 0;
  note_removed(victim, count, 0);
  return count;
}

filch_group_steal filch_group_deque_steal(filch_group_deque *thief, filch_group_deque *victim) {
  FILCH_ASSERT(thief != victim);
  /* Two threads may steal from each other at once, so the locks are taken in the order of their addresses. */
  const bool is_thief_first = (uintptr_t)thief < (uintptr_t)victim;
  filch_spinlock_acquire(is_thief_first ? &thief->lock : &victim->lock);
  filch_spinlock_acquire(is_thief_first ? &victim->lock : &thief->lock);
  /* A producer feeds all the other threads, so the thief holds its lock as briefly as possible. Large arguments are
   * still taken by halves, which keeps fewer of them in memory. */
  const bool is_from_producer = has_producer(victim);
  const bool takes_all = is_from_producer && victim->large_bytes == 0 && filch_group_deque_count(thief) == 0;
  const size_t count = takes_all ? exchange_buffers(thief, victim) : move_older_half(thief, victim);
  filch_spinlock_release(&victim->lock);
  filch_spinlock_release(&thief->lock);
  return (filch_group_steal){.count = count, .is_from_producer = is_from_producer};
}

void filch_group_deque_destroy(filch_group_deque *deque) {
  FILCH_ASSERT(filch_group_deque_count(deque) == 0 && deque->large_bytes == 0);
  if (deque->buffer.is_allocated) free(deque->buffer.bytes);
  while (deque->spares != NULL) {
    filch_large_args *const large_args = deque->spares;
    deque->spares = large_args->next_spare;
    free(large_args);
  }
}
