/* A task of filch_group_spawn_after(), from its spawn until the spawner reuses its memory. dependencies.h has the
 * overview. */
#ifndef FILCH_GROUPS_DEPENDENT_TASK_H
#define FILCH_GROUPS_DEPENDENT_TASK_H

#include "runtime/groups/group_deque.h"
#include "runtime/observe/strand.h"

typedef struct filch_dependent_task filch_dependent_task;

/* An item in a task's list of successors. */
typedef struct filch_edge {
  struct filch_edge *next;
  filch_dependent_task *successor;
} filch_edge;

/* One access of a task. It follows at most one writer, and a read precedes at most one, so every edge has a place here
 * and none is allocated. */
typedef struct filch_task_access {
  filch_edge from_writer; /* Its successor is always the task that has this access. */
  filch_edge to_writer;
  const void *address;
  bool writes;
  /* The spawner's: its place in a list of the address table. The link points to this access, or is null. */
  struct filch_task_access *next, **link;
} filch_task_access;

struct filch_dependent_task {
  _Atomic(filch_edge *) successors; /* Newest first. Once the task has ended, a mark that says so. */
  _Atomic size_t blockers;          /* Unfinished predecessors, and a large number until its spawn has added all. */
  filch_dependent_task *next;       /* In a list of ready, finished or spare tasks. */
  filch_call call;
  bool has_args;
  bool is_profiled;
  bool is_allocated; /* By itself, and not cut from a chunk. */
  size_t size;       /* In bytes, with the arguments and the accesses. */

  filch_task_access *accesses; /* They follow the arguments. */
  size_t access_count;
  filch_path spawned_at; /* Only if it is profiled. */

  alignas(FILCH_ARGS_ALIGNMENT) char args[];
};

#endif
