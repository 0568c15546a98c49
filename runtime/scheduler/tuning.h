/* The scheduler's tuning constants. Each names the perf/run case that suffers without it.
 *
 * They rest on what things cost: moving a cache line 0.1 µs, a steal 0.5 µs, a heavy fence 15 µs (and 5 µs to every
 * running thread), and a wake-up 50 µs. */
#ifndef FILCH_SCHEDULER_TUNING_H
#define FILCH_SCHEDULER_TUNING_H

enum {
  FILCH_SPIN_NS = 60000, /* A thread that sees no work for this long sleeps. */
  FILCH_MOST_SPIN_NS = 1000000,
  FILCH_SPIN_PER_WORK = 16,
  FILCH_GAP_MEMORY_NS = 8000000,
  FILCH_WAKE_FAN_OUT = 6,
  FILCH_THREADS_STARTED_BY_CALLER = 15,
  FILCH_QUEUEING_BACKOFF = 4,
  FILCH_LEFT_OUT_NS = 8000,
  FILCH_NS_PER_CREDIT = 1000,
  FILCH_MOST_CREDIT = 64,
  FILCH_CROWDED_SPIN_NS = 5000,    /* The same, when it may be keeping a working thread from its CPU. */
  FILCH_ANSWER_NS = 20000,         /* An owner that hides entries has this long to answer, before it is forced. */
  FILCH_FORCE_INTERVAL_NS = 50000, /* The least time between a runtime's heavy fences. */
  FILCH_POLL_NS = 100,             /* Between steal rounds, without backoff. */
  FILCH_WORTHWHILE_NS = 3500,      /* Stolen work that is shorter than this cost its owner more than it saved. */
  FILCH_MIN_AGE_NS = 1500,         /* A thief that is backing off takes only an entry that has waited this long. */
  FILCH_MOST_BACKOFF_NS = 16000,   /* The longest delay between steal rounds. */
  FILCH_LOSSES_TO_NAP = 64,        /* After so many in a row, an idle worker waits for its next round off its CPU, */
  FILCH_NAP_NS = 50000             /* for this long. */
};

#endif
