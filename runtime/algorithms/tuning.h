/* The loops' tuning constants. Each names the perf/run case, simulated workload or test that suffers without it. A
 * tick is a quarter of a nanosecond to a whole one. */
#ifndef FILCH_ALGORITHMS_TUNING_H
#define FILCH_ALGORITHMS_TUNING_H

/* ---- The automatic grain ---- */
enum {
  /* Less work than this is not worth another thread, as a chunk or as a share. stream-1e3 suffers from a smaller
   * value, and stencil-small from a larger. */
  FILCH_PIECE_TICKS = 4096,
  /* A broadcast costs as much as this many pieces save, where the cores share no cache. stream-2e4. */
  FILCH_FEWEST_PIECES_TO_BROADCAST = 3,
  /* Chunks grow up to this: long enough to hide their cost, and short beside a wake-up. stream-1e5 suffers from a
   * smaller value, and the simulated triangle and search, on 64 cores, from a larger. */
  FILCH_CHUNK_TICKS = 16384,
  /* An unknown or slow loop is cut into this many pieces at least. skew-first-call. */
  FILCH_CAUTIOUS_PIECES = 128,
  /* From this length on, a loop's history says too little about any one part of it, so a chunk has at most
   * FILCH_LARGE_CHUNK indices, or a thousandth of the loop. Without it, the test
   * skew/the_heavy_part_is_shared_wherever_it_lies hangs. */
  FILCH_LONG_LOOP = 262144,
  /* This many indices hide the cost of a chunk, or of reading the clock, however trivial they are. stream-1e3. */
  FILCH_LARGE_CHUNK = 4096,
  /* Indices that have proved trivial may always go this many at a time. stream-7. */
  FILCH_SMALL_CHUNK = 4,
  /* Cuts at multiples of this spare vectorised bodies their remainder loops. stream-1e4. */
  FILCH_ALIGNED_INDICES = 16,
  /* A search's chunks last this many times FILCH_CHUNK_TICKS, since each starts at a new place in memory. sort-sorted.
   */
  FILCH_SEARCH_CHUNK_FACTOR = 4,
  /* They last another FILCH_CHUNK_TICKS for each so many workers. Simulated search, on 256 cores. */
  FILCH_SEARCH_WORKERS = 32
};

/* ---- Small typed loops ---- */
enum {
  /* Up to this many pieces, cutting a loop for thieves costs more than it can gain. typed-solver-64. */
  FILCH_SMALL_PIECES = 15,
  /* A loop counts as small after this many such calls in a row. Until then, a heavy call is shared from its start. */
  FILCH_SMALL_STREAK = 32,
  /* A loop has turned heavy if its probe takes this long, which a few cache misses do not. typed-dot-4096. */
  FILCH_PROBE_TICKS = 4096,
  /* No broadcast is quicker than this, so a quicker loop never tries one. typed-saxpy-1e3. */
  FILCH_TRIVIAL_TICKS = 3072,
  /* A trial has this many calls alone, for the data to reach one cache; and then this many shared, for the workers to
   * wake as well. typed-stencil-1e4. */
  FILCH_TRIAL_CALLS_ALONE = 32,
  FILCH_TRIAL_CALLS_SHARED = 96,
  /* A trial moves data that other loops use too, so trials are this many calls apart. typed-solver-64. */
  FILCH_TRIAL_PERIOD = 8192
};

/* ---- Typed reductions ---- */
enum {
  /* What the caller pays to fetch and fold a value that another core saved. Simulated typed-sums-50us, on 16 cores. */
  FILCH_SAVED_ITEM_TICKS = 16,
  /* A new reduction of up to this length is shared index by index, in case they are heavy. Simulated typed-reduce. */
  FILCH_MOST_UNKNOWN_ITEMS = 8192
};

/* ---- Reduce and scan. Their chunks cannot depend on the clock, so there must be enough for heavy indices. ---- */
enum {
  /* A joiner cannot take its neighbours' chunks, so each core needs about eight. Simulated reduce, on 64 cores: 0.78,
   * against 0.71 with 256 and 0.63 with 128. Each costs about 4 ns, which a short range of cheap indices notices. */
  FILCH_REDUCE_CHUNKS = 512,
  /* From this length on, the first chunks grow eight times more slowly, in case the first indices are the heavy ones.
   * That adds a few dozen chunks. The test skew/the_heavy_part_is_shared_wherever_it_lies hangs without it. */
  FILCH_SLOW_TAPER_LENGTH = 16384,
  /* A short range gets no more chunks than have this many bytes of accumulators in all, or than the next constant.
   * Together they bound the copying and merging of a large accumulator, such as a histogram. */
  FILCH_ACCUMULATOR_BYTES = 256 * 1024,
  FILCH_FEWEST_CHUNKS = 32,
  /* A short reduce gets fewer still, down to two, if its accumulators would have more bytes than this in all.
   * histogram-reduce. */
  FILCH_MOST_ACCUMULATOR_BYTES = 8 * 1024 * 1024,
  /* A scan has this many blocks, if they have at least FILCH_SCAN_SHORT_BLOCK indices each. With 32, the simulated scan
   * stops scaling at 32 cores. Each costs about 7 ns. */
  FILCH_SCAN_BLOCKS = 128,
  FILCH_SCAN_SHORT_BLOCK = 8,
  /* This many indices hide a block's cost, so a long scan gets more blocks, up to FILCH_SCAN_MOST_BLOCKS. One thread
   * turns them all into prefixes. Simulated scan with count=1000000 ns=10, on 256 cores. */
  FILCH_SCAN_AMPLE_BLOCK = 1024,
  FILCH_SCAN_MOST_BLOCKS = 1024,
  /* How far ahead that thread fetches the blocks' totals. The same workload. */
  FILCH_SCAN_PREFETCHED_BLOCKS = 16
};

/* ---- The sort. Lengths are in elements. A block is sorted on one thread, and so is a merge that is short enough. ----
 */
enum {
  /* With one each, the simulated sort with count=8000 ns=1000 on 6 cores falls from 0.77 to 0.66. */
  FILCH_SORT_BLOCKS_PER_WORKER = 4,
  /* With one each, the simulated sort falls from 0.63 to 0.57. With eight, 300 keys take a third longer on two cores.
   */
  FILCH_SORT_MERGES_PER_WORKER = 2,
  /* A slow comparator needs tiny pieces: the simulated sort with count=64 ns=100000 takes twice as long with 32 and
   * with 64. */
  FILCH_SORT_SMALLEST_BLOCK = 2,
  FILCH_SORT_SMALLEST_MERGE = 8,
  /* A block should fit the cache. Without this limit, 2 million random keys take 1.14 times as long on one core. */
  FILCH_SORT_LARGEST_BLOCK = 2048,
  /* Without this limit, the simulated sort with count=1000000 on 8 cores falls from 0.85 to 0.81. */
  FILCH_SORT_LARGEST_MERGE = 16384,
  /* Large elements are moved in chains of random length, so each worker needs many. Simulated sort-records: 0.28,
   * against 0.25 with two each. Each chain needs room for an element, so a minimum length keeps the buffer small. */
  FILCH_SORT_CHAINS_PER_WORKER = 32,
  FILCH_SORT_SHORTEST_CHAIN = 64
};

#endif
