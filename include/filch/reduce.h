/** @file
 * Reductions and prefix scans. How reduce and scan cut and merge the range depends only on the arguments, so their
 * results are bit-identical across runs and worker counts, floating point included.
 */
#ifndef FILCH_REDUCE_H
#define FILCH_REDUCE_H

#include <filch/loop.h>

FILCH_DETAIL_BEGIN_C

/** Adds the indices from `begin` up to `end`, in order, to the accumulator. */
typedef void (*filch_fold)(size_t begin, size_t end, void *accumulator, void *context);

/** Appends `right` to `left`. It must be associative, and need not be commutative. */
typedef void (*filch_merge)(void *left, void *right, void *context);

/** On entry the accumulator, of `size` bytes, holds the identity, which is copied bytewise and so owns nothing. On
 * return it holds the result. `merge` consumes its right side, which may own memory. Accumulators never move once they
 * are in use. Short of memory, it returns FILCH_NO_MEMORY before it calls anything, or still gives the same result. */
FILCH_DETAIL_API filch_status filch_parallel_reduce(size_t begin, size_t end, size_t grain, void *accumulator,
                                                    size_t size, filch_fold fold, filch_merge merge, void *context);

/** As filch_parallel_reduce(), for large accumulators such as histograms: it makes at most one for each thread that
 * takes part, and a thread folds all its chunks into that one, in any order. So `merge` must be commutative too, and
 * floating-point results may differ between runs. Chunks are cut as filch_parallel_for() cuts them. It needs no memory
 * to succeed: a thread that cannot have an accumulator takes no part. */
FILCH_DETAIL_API filch_status filch_parallel_accumulate(size_t begin, size_t end, size_t grain, void *accumulator,
                                                        size_t size, filch_fold fold, filch_merge merge, void *context);

/** A prefix scan in two passes. The first calls `fold`. The second calls `write`, whose accumulator stands for all the
 * indices before its chunk: it writes the chunk's outputs, and folds as it goes. The accumulator takes the identity in
 * and the total out. All accumulators are copied bytewise, so none may own memory. It returns FILCH_NO_MEMORY before it
 * calls anything, or succeeds. */
FILCH_DETAIL_API filch_status filch_parallel_scan(size_t begin, size_t end, size_t grain, void *accumulator,
                                                  size_t size, filch_fold fold, filch_merge merge, filch_fold write,
                                                  void *context);

#ifdef FILCH_SERIAL
#define filch_parallel_reduce(...) FILCH_DETAIL_SERIALLY(filch_parallel_reduce(__VA_ARGS__))
#define filch_parallel_accumulate(...) FILCH_DETAIL_SERIALLY(filch_parallel_accumulate(__VA_ARGS__))
#define filch_parallel_scan(...) FILCH_DETAIL_SERIALLY(filch_parallel_scan(__VA_ARGS__))
#endif

FILCH_DETAIL_END_C

#endif
