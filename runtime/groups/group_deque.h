/* One thread's queue of a group's tasks. The owner takes the newest task, and a thief takes a batch of the oldest.
 *
 * Unlike the Chase-Lev deque, it stores copies of the tasks' arguments and has a lock. Any thread may call any
 * function here, on any deque. */
#ifndef FILCH_GROUPS_GROUP_DEQUE_H
#define FILCH_GROUPS_GROUP_DEQUE_H

#include <filch/group.h>
#include <stdalign.h>
#include <string.h>

#include "runtime/groups/tuning.h"
#include "runtime/platform/spinlock.h"

enum {
  FILCH_ARGS_ALIGNMENT = 64,
  FILCH_SMALL_ARGS = 256 /* Larger arguments get a filch_large_args, so that a taken task has a fixed size. */
};

typedef struct filch_call {
  filch_group_task task;
  filch_group_cleanup cleanup;
  void *context;
} filch_call;

typedef struct filch_group_deque filch_group_deque;

/* A heap copy of large arguments. After its task has run, it returns to the deque that allocated it, for reuse. */
typedef struct filch_large_args {
  filch_group_deque *home;
  struct filch_large_args *next_spare;
  size_t capacity;
  alignas(FILCH_ARGS_ALIGNMENT) char args[];
} filch_large_args;

/* A task that has been popped, with its copy of the arguments. */
typedef struct filch_taken_task {
  alignas(FILCH_ARGS_ALIGNMENT) char small_args[FILCH_SMALL_ARGS];
  filch_call call;
  void *args;
  filch_large_args *large_args; /* Or null. */
} filch_taken_task;

/* The memory that holds a deque's entries. Two deques of one group may exchange their buffers. */
typedef struct filch_group_buffer {
  char *bytes;
  size_t capacity;
  bool is_allocated; /* If not, the bytes are part of the group, or there are none. */
} filch_group_buffer;

/* The fields that every push uses come first, in one cache line. */
struct filch_group_deque {
  filch_spinlock lock;
  _Atomic bool is_full;   /* This and the count may be read without the lock, as hints. */
  uint16_t newest_length; /* The newest entry's, in bytes. */
  _Atomic size_t count;
  uint32_t full_count;       /* Constant. */
  uint32_t pushes_since_pop; /* Only a hint, so it may wrap. */
  size_t begin, end;         /* The entries lie between these offsets in the buffer, oldest first. */
  size_t limit;              /* A push that would end beyond this offset takes the slow path. At most the capacity. */
  filch_group_buffer buffer;
  size_t large_bytes; /* The total capacity of the queued tasks' large arguments. */
  filch_large_args *spares;
};

/* What a steal found. A producer is an owner that keeps pushing and does not pop, such as a loop of spawns. */
typedef struct filch_group_steal {
  size_t count; /* Zero if the victim was empty, or there was no memory for its tasks. */
  bool is_from_producer;
} filch_group_steal;

/* Returns the copy, or null if the size is 0. It copies by words because the caller has usually just stored the fields
 * one by one, and a wider load would stall until those stores had finished. */
static inline void *filch_copy_small_args(void *copy, const void *args, size_t size) {
  char *const to = copy;
  const char *const from = args;
  if (FILCH_DETAIL_LIKELY(size >= 8)) {
    memcpy(to, from, 8);
    if (size == 8) return copy;
    for (size_t i = 8; i < size - 8; i += 8) {
      memcpy(to + i, from + i, 8);
      FILCH_DETAIL_COMPILER_BARRIER(); /* Keeps the compiler from replacing the loop with a call of memcpy. */
    }
    memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from, 4);
    memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
  return size > 0 ? copy : NULL;
}

/* The deque is full at `full_count` tasks. It uses the given bytes, which may be none, until it outgrows them. They
 * must last as long as the group's other deques. */
static inline void filch_group_deque_init(filch_group_deque *deque, uint32_t full_count, void *bytes, size_t capacity) {
  /* Field by field, so that no byte is written twice. */
  atomic_init(&deque->lock.is_held, 0);
  atomic_init(&deque->is_full, false);
  deque->newest_length = 0;
  atomic_init(&deque->count, 0);
  deque->full_count = full_count;
  deque->pushes_since_pop = 0;
  deque->begin = deque->end = 0;
  deque->limit = capacity;
  deque->buffer = (filch_group_buffer){.bytes = bytes, .capacity = capacity};
  deque->large_bytes = 0;
  deque->spares = NULL;
}

/* The deque must be empty, and all its large arguments must have been released. */
void filch_group_deque_destroy(filch_group_deque *deque);

static inline bool filch_group_deque_has_allocated(const filch_group_deque *deque) {
  return deque->buffer.is_allocated || deque->spares != NULL;
}

static inline size_t filch_group_deque_count(const filch_group_deque *deque) {
  return atomic_load_explicit(&deque->count, memory_order_relaxed);
}

/* A full deque still accepts tasks, but its owner should prefer to run them inline. It stays full until half its tasks
 * have gone. */
static inline bool filch_group_deque_is_full(const filch_group_deque *deque) {
  return atomic_load_explicit(&deque->is_full, memory_order_relaxed);
}

/* False if there is no memory. */
bool filch_group_deque_push(filch_group_deque *deque, filch_group_task task, filch_group_cleanup cleanup, void *context,
                            const void *args, size_t size);

/* Takes the newest task. False if there is none. */
bool filch_group_deque_pop(filch_group_deque *deque, filch_taken_task *taken);

/* Moves the older half of the victim's tasks to the thief's deque, or all the tasks of a producer. */
filch_group_steal filch_group_deque_steal(filch_group_deque *thief, filch_group_deque *victim);

/* Null if there is no memory. */
filch_large_args *filch_large_args_copy(filch_group_deque *deque, const void *args, size_t size);
void filch_large_args_release(filch_large_args *large_args);

#endif
