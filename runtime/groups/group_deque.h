/* One thread's queue of a group's tasks. Its owner takes the newest, and a thief the older half.
 *
 * Any thread may do anything to a lane, since all changes are made under its lock. */
#ifndef FILCH_GROUPS_GROUP_DEQUE_H
#define FILCH_GROUPS_GROUP_DEQUE_H

#include <filch/group.h>
#include <stdalign.h>
#include <string.h>

#include "runtime/platform/spinlock.h"

enum {
  FILCH_ARGS_ALIGNMENT = 64,
  FILCH_SMALL_ARGS = 256, /* Larger arguments lie in a parcel, so that taking a task never needs memory. */
  FILCH_LANE_FULL = 256   /* Tasks. A lane then counts as full until half of them have gone. */
};

typedef struct filch_call {
  filch_group_task task;
  filch_group_cleanup cleanup;
  void *context;
} filch_call;

typedef struct filch_lane filch_lane;

/* Holds large arguments, and goes back to the lane that it came from. */
typedef struct filch_parcel {
  filch_lane *home;
  struct filch_parcel *next_spare;
  size_t capacity;
  alignas(FILCH_ARGS_ALIGNMENT) char args[];
} filch_parcel;

/* A task that is in no queue, with its copy of the arguments. */
typedef struct filch_held_task {
  alignas(FILCH_ARGS_ALIGNMENT) char small_args[FILCH_SMALL_ARGS];
  filch_call call;
  void *args;
  filch_parcel *parcel; /* Or null. */
} filch_held_task;

struct filch_lane {
  filch_spinlock lock;
  _Atomic bool is_full; /* This and the count may be read without the lock, as hints. */
  bool owns_bytes;
  _Atomic size_t count;
  size_t weight; /* The bytes in the queued tasks' parcels. */
  char *bytes;
  size_t capacity;
  size_t begin, end;    /* The entries lie between these offsets, oldest first. */
  size_t newest_length; /* In bytes. */
  filch_parcel *spares;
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

/* The lane uses the given bytes, which may be none, until it outgrows them. */
static inline void filch_lane_init(filch_lane *lane, void *bytes, size_t capacity) {
  *lane = (filch_lane){.bytes = bytes, .capacity = capacity};
}

/* It must be empty, and have all its parcels back. */
void filch_lane_destroy(filch_lane *lane);

static inline size_t filch_lane_count(const filch_lane *lane) {
  return atomic_load_explicit(&lane->count, memory_order_relaxed);
}

static inline bool filch_lane_is_full(const filch_lane *lane) {
  return atomic_load_explicit(&lane->is_full, memory_order_relaxed);
}

/* False if there is no memory. */
bool filch_lane_push(filch_lane *lane, filch_group_task task, filch_group_cleanup cleanup, void *context,
                     const void *args, size_t size);

/* Takes the newest task. False if there is none. */
bool filch_lane_pop(filch_lane *lane, filch_held_task *held);

/* Moves the victim's older tasks to the thief's lane, and returns how many: none, if there is no memory for them. */
size_t filch_lane_steal(filch_lane *thief, filch_lane *victim);

/* A copy of large arguments. Null if there is no memory. */
filch_parcel *filch_parcel_pack(filch_lane *lane, const void *args, size_t size);
void filch_parcel_return(filch_parcel *parcel);

#endif
