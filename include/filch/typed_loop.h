/** @file
 * Loops and reductions whose body is an ordinary function of one index. The body is inlined, and can be vectorised.
 *
 * The index has any integer type. A range runs from `begin` up to but not including `end`; it may be negative, and may
 * reach either end of the type. Up to 11 more arguments are passed by value. No call here can fail.
 *
 * Iterations must be independent: none may write what another reads or writes, except through atomics or under a lock.
 * In C++, an exception that leaves a body calls `std::terminate`.
 */
#ifndef FILCH_TYPED_LOOP_H
#define FILCH_TYPED_LOOP_H

#include <filch/detail/typed_reduction.h>

/* Halves gcc's error for a wrong argument, which then leaves out the definitions of the macros below. */
#if !defined(__clang__) && __INCLUDE_LEVEL__ > 0
#pragma GCC system_header
#endif

/** `FILCH_LOOP(name, index type, argument types...);` makes a declared function with no result into a loop's body. */
#define FILCH_LOOP(name, ...) FILCH_DETAIL_WITH_LISTS(FILCH_DETAIL_DEFINE_LOOP, (name), __VA_ARGS__)

/** `filch_for(name, begin, end, arguments...)` calls the body once for each index, in any order. */
#define filch_for(name, ...) ((void)0, FILCH_DETAIL_PASTE(filch_for_of_, name))(__VA_ARGS__)

/** `filch_for_with_grain(name, begin, end, grain, arguments...)` does the same in the chunks that filch_parallel_for()
 * makes with that grain, which may be FILCH_AUTO_GRAIN. */
#define filch_for_with_grain(name, ...) ((void)0, FILCH_DETAIL_PASTE(filch_for_with_grain_of_, name))(__VA_ARGS__)

/** `FILCH_REDUCTION(value type, name, combine, index type, argument types...);` makes a declared function into a
 * reduction's body. `combine` takes two values and gives one. It must be associative and commutative. */
#define FILCH_REDUCTION(type, name, combine, ...) \
  FILCH_DETAIL_WITH_LISTS(FILCH_DETAIL_DEFINE_REDUCTION, (type, name, combine), __VA_ARGS__)

/** `filch_reduce(name, begin, end, starting value, arguments...)` combines the starting value, once, with the body's
 * value for each index. The order of the arithmetic depends only on the number of indices, so the result is
 * bit-identical across runs and worker counts. */
#define filch_reduce(name, ...) ((void)0, FILCH_DETAIL_PASTE(filch_reduce_of_, name))(__VA_ARGS__)

/** For `combine`. An integer sum is right whenever the total fits the type, even if a partial sum does not. */
#define FILCH_SUM(left, right) FILCH_DETAIL_SUM(left, right)

/** For `combine`. Like `fmin`, it gives a NaN only if both values are NaNs. */
#define FILCH_MINIMUM(left, right) ((right) < (left) || (left) != (left) ? (right) : (left))

/** For `combine`. Like `fmax`, it gives a NaN only if both values are NaNs. */
#define FILCH_MAXIMUM(left, right) ((left) < (right) || (left) != (left) ? (right) : (left))

#endif
