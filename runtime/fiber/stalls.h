/* A helper (helping.h) that runs a plain job cannot go on until that ends, even if a cancel ends the chain's wait. So
 * it leaves the job to busy workers, unless the pool has *stalled*: no other worker is going to take it. That is so
 *
 * - when every place is waiting (pool/place_waits.h). The pool is then *saturated*, for as long as any helper runs
 *   a job for that reason. Among many workers one is usually between two waits, so helpers would otherwise idle;
 * - if the other threads are asleep. The first time, they must have been so for FILCH_BLOCKED_JOB_NS, in which the
 *   queue has not moved.
 *
 * Either way every worker has been blocked at once. A job that computes is no stall, however long it takes.
 *
 * But programs rely on the nested waits of a group's task, or of code with spawns outstanding, finishing whatever the
 * other workers do. So a helper that `is_task` gives up sooner: after FILCH_LAST_RESORT_NS if they sleep, and otherwise
 * after FILCH_POLLING_JOB_NS, since they may be polling for its end. From then on such helpers do not wait at all. */
#ifndef FILCH_FIBER_STALLS_H
#define FILCH_FIBER_STALLS_H

#include "runtime/fiber/state.h"

/* A helper's view of a job that is queued while no worker is free. It is all zero while there is no such job. */
typedef struct filch_stall_watch {
  uint64_t progress;      /* Of the job's ring. */
  int64_t since_ns;       /* It has not changed since then. */
  int64_t next_sample_ns; /* When to read the CPU time of the pool's threads. */
  int64_t cpu_ns;         /* The last reading. */
  uint32_t sample_count;
  bool is_saturated;     /* At the last look. */
  bool was_quiet;        /* Little CPU time came before the last reading, and no thread has been seen runnable since. */
  uint32_t asleep_count; /* Looks in a row at which that held. */
} filch_stall_watch;

/* Under the set's lock. Returns whether the pool has stalled. */
bool filch_watch_for_stall(filch_fiber_set *set, filch_stall_watch *watch, uint64_t progress, bool is_task);

/* When to look again, since nobody announces a stall. */
filch_deadline filch_stall_watch_next_look(const filch_fiber_set *set, const filch_stall_watch *watch);

#endif
