/* Measures work and span. A strand is a run of the user's code with no call to filch in it. Work is the total time of
 * the strands. Span is the time of the longest chain of strands that depend on each other, whichever threads ran them.
 * Measuring is paused while a thread is inside the library. */
#ifndef FILCH_OBSERVE_STRAND_H
#define FILCH_OBSERVE_STRAND_H

#include "runtime/observe/hooks.h"
#include "runtime/scheduler/locals.h"

/* An interrupt is shorter than this, and a preemption usually longer. */
enum { FILCH_LONG_STRAND_NS = 100000 };

/* The longest path to a point of the program. It is stored as a clock time: when the program would have got there with
 * unlimited workers and no overhead. That time is never in the future, so a path that is zero, or left over from an
 * earlier profile, is shorter than any of this profile's. */
typedef struct filch_path {
  int64_t ns;
  uint64_t spawns;
} filch_path;

/* A finished task, chunk or job. */
typedef struct filch_branch {
  filch_path end;
  int64_t work_ns; /* Includes the work of the branches that it waited for. */
} filch_branch;

/* Collects the branches that one wait is for. Zeroed, it is empty. Its atomics are relaxed, so the wait itself must
 * order the reader after the branches. */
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

/* A site is a row of the profile. It is identified by a name, or else by a function. With neither, a branch gets no
 * row. */
typedef struct filch_site_key {
  filch_site_kind kind;
  const char *name;
  uintptr_t function;
} filch_site_key;

/* A branch that is running, on its thread's stack. A thread's time outside any branch goes to its root frame. */
typedef struct filch_frame {
  struct filch_frame *outer;
  filch_path path;
  int64_t self_ns, joined_ns;
  uint32_t unsynced;
  bool has_unjoined; /* It has handed out a group's task or a job since its last wait for any. */
  bool was_working;  /* Whether the outer frame was being measured when this one began. */
} filch_frame;

static inline int64_t filch_later(int64_t left_ns, int64_t right_ns) { return left_ns > right_ns ? left_ns : right_ns; }

/* The time between these two is measured as the branch's work, even if measuring was paused before. */
void filch_frame_begin(filch_frame *frame, filch_path start);
filch_branch filch_frame_end(filch_frame *frame, filch_site_key site);

/* Call the next five only while measuring is paused. */

/* The path at which a branch starts, if the thread hands it out now. Any thread may wait for that branch. */
filch_path filch_strand_fork(void);

/* Notes that the thread has waited for the branch. */
void filch_strand_join(filch_branch branch);

/* The same two, for a task or a loop, which the same frame must sync. A root frame is measured only between them,
 * unless its thread started the profile. */
filch_path filch_strand_spawn(void);
void filch_strand_sync(filch_branch branch);

/* Whether this is the code that started the profile, outside any task, with nothing handed out. */
bool filch_strand_is_serial(void);

void filch_join_point_add(filch_join_point *join_point, filch_branch branch);

/* Returns the longest path into the join point, and the work that has arrived since the last call. */
filch_branch filch_join_point_take(filch_join_point *join_point);

/* Called by the thread that starts a profile, before other threads can see the profile. Returns its start time. */
int64_t filch_strands_start(void);

#endif
