/* The tuning constants of pools and fibers. Each names what suffers without it: a case of perf/run, or a row of
 * perf/simulate. A carrier also spins for as long as the scheduler's idle workers do. */
#ifndef FILCH_POOL_TUNING_H
#define FILCH_POOL_TUNING_H

#include <stdint.h>

enum {
  /* ---- The queue ---- */

  /* How far ahead both ends of a ring prefetch. Case pool-one-producer. */
  FILCH_PREFETCH_SLOTS = 8,
  /* A shorter backlog is taken under the lock. Without batches, rows pool-1us and pool-10us. */
  FILCH_SMALLEST_BATCH = 4,
  /* The least time between a worker's running out of two batches. Cases pool-one-producer and pool-shared-counter. */
  FILCH_BATCH_INTERVAL_NS = 6000,

  /* ---- Workers ---- */

  /* After so many jobs in a row, a worker that finds none polls a few times before it leaves the queue. After a longer
   * streak it yields its CPU between polls. Case pool-one-producer. */
  FILCH_STREAK_TO_POLL = 4,
  FILCH_STREAK_TO_YIELD = 64,
  FILCH_MOST_POLLS = 4,
  FILCH_POLL_INTERVAL_NS = 2500,
  /* A worker that comes to a backlog of this length wakes more workers than its one successor. Row pool-10us. */
  FILCH_BACKLOG_TO_WAKE_MORE = 32,
  FILCH_EXTRA_WAKES = 2,
  /* A spinning worker sleeps after others have beaten it to so many jobs. Row bursts, in CPU time. */
  FILCH_MISSES_TO_PARK = 3,

  /* ---- Blocked submitters ---- */

  /* One sleeps until half the queue is free, but after this long one slot will do. Case pool-one-producer. */
  FILCH_ROOM_PATIENCE_NS = 1000000,

  /* ---- Fibers ---- */

  /* A thread keeps a place that another wants for so many jobs or switches, or so long. Case fibers-beside-jobs. */
  FILCH_TURN_LENGTH = 32,
  FILCH_TURN_NS = 200000,
  /* A carrier that has just become idle keeps such a place for this long. Case fibers-await-jobs. */
  FILCH_GIVE_WAY_DELAY_NS = 5000,

  /* ---- These are documented behaviour, and not tuned ---- */

  FILCH_FIBER_SLICE_NS = 500000,     /* A fiber whose waits are always ready yields after this long. */
  FILCH_TIMER_SLACK_NS = 50000,      /* Timers that are this close share a wake-up, as a thread's own do in Linux. */
  FILCH_SPARE_STACK_NS = 1000000000, /* A stack that has been unused for this long gives its pages back. */
  FILCH_LAST_RESORT_NS = 250000000,  /* Before a waiter first shares its place, or a task runs its fiber's job. */
  FILCH_BLOCKED_JOB_NS = 2000000000, /* Before a job runs its fiber's job. Most blocking calls end sooner. */
  FILCH_HELPER_POLL_NS = 100000,     /* A waiter that leaves such a job to others looks at it at most this often. */
  FILCH_KEPT_SLOTS = 16384           /* A larger ring shrinks when it is nearly empty. */
};

/* Jobs that keep their workers and CPUs for this long may be polling for a task's end. See fiber/stalls.h. */
#define FILCH_POLLING_JOB_NS INT64_C(5000000000)

#endif
