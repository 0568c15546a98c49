/* The loops' tuning constants. Each names the perf/run case or simulated workload that suffers without it. A tick is
 * a quarter of a nanosecond to a whole one. */
#ifndef FILCH_ALGORITHMS_TUNING_H
#define FILCH_ALGORITHMS_TUNING_H

/* ---- The automatic grain ---- */
enum {
  /* Less work than this is not worth another thread, as a chunk or as a share. stream-1e3, stream-1e4. */
  FILCH_PIECE_TICKS = 4096,
  /* Chunks grow up to this: long enough to hide their cost, and short beside a wake-up. stream-1e6, skew-triangular. */
  FILCH_CHUNK_TICKS = 16384,
  /* The most that a chunk grows by, since a quick one says little about indices far beyond it. skew-first-32. */
  FILCH_CHUNK_GROWTH = 8,
  /* An unknown or slow loop is cut into this many pieces at least. skew-start, skew-middle and skew-end. */
  FILCH_CAUTIOUS_PIECES = 128,
  /* A longer loop is never run without the clock, however quick it was. skew-turns-heavy. */
  FILCH_LONGEST_BRIEF_LOOP = 65536,
  /* From this length on, a loop's history says too little about any one part of it, so a chunk has at most
   * FILCH_LARGE_CHUNK indices, or a thousandth of the loop. skew-middle. */
  FILCH_LONG_LOOP = 262144,
  /* This many indices hide the cost of a chunk, or of reading the clock, however trivial they are. stream-1e6. */
  FILCH_LARGE_CHUNK = 4096,
  /* Indices that have proved trivial may always go this many at a time. stream-1e2. */
  FILCH_SMALL_CHUNK = 4,
  /* Cuts at multiples of this spare vectorised bodies their remainder loops. stream-1e4. */
  FILCH_ALIGNED_INDICES = 16,
  /* Below this length, the cuts towards a thread's first index take an eighth, and not a half. stream-1e4. */
  FILCH_STEEP_LENGTH = 1024
};

#endif
