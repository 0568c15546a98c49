/* One thread's queue of a group's tasks. Its owner takes the newest, and a thief the older half.
 *
 * Any thread may do anything to a deque, since all changes are made under its lock. */
#ifndef FILCH_GROUPS_GROUP_DEQUE_H
#define FILCH_GROUPS_GROUP_DEQUE_H

#include <filch/group.h>
#include <stdalign.h>
#include <string.h>

#include "runtime/platform/spinlock.h"

enum {
  FILCH_ARGS_ALIGNMENT = 64,
  FILCH_SMALL_ARGS = 256, /* Larger arguments lie in a argument buffer, so that taking a task never needs memory. */
  FILCH_GROUP_DEQUE_FULL = 256 /* Tasks. A deque then counts as full until half of them have gone. */
};

typedef struct filch_call {
  filch_group_task task;
  filch_group_cleanup cleanup;
  void *context;
} filch_call;

typedef struct filch_group_deque filch_group_deque;

/* Holds large arguments, and goes back to the deque that it came from. */
typedef struct filch_large_args {
  filch_group_deque *home;
  struct filch_large_args *next_spare;
  size_t capacity;
  alignas(FILCH_ARGS_ALIGNMENT) char args[];
} filch_large_args;

/* A task that is in no queue, with its copy of the arguments. */
typedef struct filch_taken_task {
  alignas(FILCH_ARGS_ALIGNMENT) char small_args[FILCH_SMALL_ARGS];
  filch_call call;
  void *args;
  filch_large_args *large_args; /* Or null. */
} filch_taken_task;

struct filch_group_deque {
  filch_spinlock lock;
  _Atomic bool is_full; /* This and the count may be read without the lock, as hints. */
  bool owns_bytes;
  _Atomic size_t count;
  size_t large_bytes; /* The bytes in the queued tasks' argument buffers. */
  char *bytes;
  size_t capacity;
  size_t begin, end;    /* The entries lie between these offsets, oldest first. */
  size_t newest_length; /* In bytes. */
  filch_large_args *spares;
};

/* By words, since a wider load stalls on the stores that have just written the fields. Null if the size is 0. */
static inline void *filch_copy_small_args(void *copy, const void *args, size_t size) {
  char *const to = copy;
  const char *const from = args;
  if (size >= 8) {
    for (size_t i = 0; i < size - 8; i += 8) {
      memcpy(to + i, from + i, 8);
      FILCH_DETAIL_COMPILER_BARRIER(); /* Or the compiler makes a call of the loop. */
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

/* The deque uses the given bytes, which may be none, until it outgrows them. */
static inline void filch_group_deque_init(filch_group_deque *deque, void *bytes, size_t capacity) {
  *deque = (filch_group_deque){.bytes = bytes, .capacity = capacity};
}

/* It must be empty, and have all its argument buffers back. */
void filch_group_deque_destroy(filch_group_deque *deque);

static inline size_t filch_group_deque_count(const filch_group_deque *deque) {
  return atomic_load_explicit(&deque->count, memory_order_relaxed);
}

static inline bool filch_group_deque_is_full(const filch_group_deque *deque) {
  return atomic_load_explicit(&deque->is_full, memory_order_relaxed);
}

/* False if there is no memory. */
bool filch_group_deque_push(filch_group_deque *deque, filch_group_task task, filch_group_cleanup cleanup, void *context,
                            const void *args, size_t size);

/* Takes the newest task. False if there is none. */
bool filch_group_deque_pop(filch_group_deque *deque, filch_taken_task *taken);

/* Moves the victim's older tasks to the thief's deque, and returns how many: none, if there is no memory for them. */
size_t filch_group_deque_steal(filch_group_deque *thief, filch_group_deque *victim);

/* A copy of large arguments. Null if there is no memory. */
filch_large_args *filch_large_args_copy(filch_group_deque *deque, const void *args, size_t size);
void filch_large_args_release(filch_large_args *large_args);

#endif
