/* The scheduler's tuning constants. Each names a benchmark that suffers without it: a row of perf/simulate on 64 cores,
 * or a case of perf/run.
 *
 * They rest on what things cost: moving a cache line 0.1 µs, a steal 0.5 µs, a heavy fence 15 µs (and 5 µs to every
 * running thread), and a wake-up 50 µs. */
#ifndef FILCH_SCHEDULER_TUNING_H
#define FILCH_SCHEDULER_TUNING_H

/* ---- How long a thread without work spins before it sleeps ---- */
enum {
  FILCH_SPIN_NS = 60000,        /* At least about as long as a wake-up takes: row uts. */
  FILCH_CROWDED_SPIN_NS = 5000, /* Less if it may be keeping a working thread from its CPU: case crowded. */
  FILCH_MOST_SPIN_NS = 1000000, /* More if work has lately come back after longer gaps, up to this: rows gaps-*. */
  FILCH_SPIN_PER_WORK = 16,     /* But at most so many times as long as it has worked: rows trickle-*. */
  FILCH_SPIN_AS_IF_SHARES = 64, /* A share counts as at least one in so many of its loop: row fixed-gaps. */
  FILCH_GAP_MEMORY_NS = 8000000 /* After this much work, the last gap no longer counts: case idle. */
};

/* ---- Waking ---- */
enum {
  FILCH_WAKE_FAN_OUT = 6,  /* A worker that wakes to find work wakes up to so many more: rows cold-*. */
  FILCH_EARLY_WORKERS = 2, /* While at most so many are awake, the caller included, it steals first: case wake-up. */
  FILCH_MOST_WAKING = 48   /* Thieves wake none while so many are on their way: row short-flat, on 256 cores. */
};

/* ---- Syncing stolen tasks ---- */
enum { FILCH_RECORD_PREFETCH_BYTES = 1024 /* Row flat-10us, on chiplets. */ };

/* ---- Asking an owner for its private entries ---- */
enum {
  FILCH_ANSWER_NS = 20000, /* The owner has this long to publish them, before a thief forces it: row flat-10us. */
  FILCH_FORCE_INTERVAL_NS = 50000 /* The least time between a runtime's heavy fences: row reduce. */
};

/* ---- Backing off between steal rounds ---- */
enum {
  FILCH_POLL_NS = 100,           /* The delay without backoff: one move of a cache line. */
  FILCH_MOST_BACKOFF_NS = 16000, /* The longest delay: row tiny. */
  FILCH_WORTHWHILE_NS = 3500,    /* Stolen work that is shorter cost its owner more than it saved: row small. */
  FILCH_NS_PER_CREDIT = 1000,    /* Longer work pays for one short steal with each such time, */
  FILCH_MOST_CREDIT = 64,        /* up to so many: row uts. */
  FILCH_MIN_AGE_NS = 1500,       /* A thief without credit takes only an entry this old: case tree-sum-small. */
  FILCH_QUEUEING_BACKOFF =
      4, /* After a steal that queued behind others, it rests so many times as long: row fixed-flat. */
  FILCH_LOSSES_TO_NAP = 64, /* After so many short steals in a row, an idle worker waits off its CPU, */
  FILCH_NAP_NS = 50000      /* for this long: case stream. */
};

#endif
