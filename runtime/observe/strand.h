/* Work and span. A strand is a stretch of the user's code with no call to filch in it. Work is the sum of the strands,
 * and span the longest path through them, whichever threads ran them. */
#ifndef FILCH_OBSERVE_STRAND_H
#define FILCH_OBSERVE_STRAND_H

#include "runtime/observe/hooks.h"
#include "runtime/scheduler/locals.h"

/* The longest path to a point of the program. It is kept as the time at which unlimited, free workers would have got
 * there. That is never in the future, so a path left over from an earlier profile, or all zero, loses to any other. */
typedef struct filch_path {
  int64_t ns;
  uint64_t spawns;
} filch_path;

/* A finished task, chunk or job. */
typedef struct filch_branch {
  filch_path end;
  int64_t work_ns; /* With that of all that it waited for. */
} filch_branch;

/* Where branches meet. All zero is empty. Whoever reads it must be ordered after the branches by other means. */
typedef struct filch_join_point {
  _Atomic int64_t ns, work_ns;
  _Atomic uint64_t spawns;
} filch_join_point;

typedef enum filch_site_kind {
  FILCH_SITE_TASK,
  FILCH_SITE_LOOP,
  FILCH_SITE_MERGE,
  FILCH_SITE_GROUP,
  FILCH_SITE_JOB
} filch_site_kind;

/* What a branch is counted under: a name, or else a function, or else nothing. */
typedef struct filch_site_key {
  filch_site_kind kind;
  const char *name;
  uintptr_t function;
} filch_site_key;

/* A branch that is running, on its thread's stack. A thread's time outside them all goes to a root frame. */
typedef struct filch_frame {
  struct filch_frame *outer;
  filch_path path;
  int64_t self_ns, joined_ns;
  uint32_t unsynced;
  bool was_working; /* The outer frame. */
} filch_frame;

static inline int64_t filch_later(int64_t left_ns, int64_t right_ns) { return left_ns > right_ns ? left_ns : right_ns; }

/* Work runs between these two, whether or not it was paused. */
void filch_frame_begin(filch_frame *frame, filch_path start);
filch_branch filch_frame_end(filch_frame *frame, filch_site_key site);

/* The next three need work to be paused. */

/* Where a branch that the thread hands out now starts. */
filch_path filch_strand_fork(void);

/* The thread has waited for the branch. */
void filch_strand_join(filch_branch branch);

/* A root frame counts only while it has unsynced spawns, unless its thread started the profile. */
void filch_strand_add_unsynced(int32_t spawns);

void filch_join_point_add(filch_join_point *join_point, filch_branch branch);

/* The longest path into it, and the work that has arrived since the last call. */
filch_branch filch_join_point_take(filch_join_point *join_point);

/* Before a profile is announced, on the thread that starts it. Returns the profile's start. */
int64_t filch_strands_start(void);

#endif
