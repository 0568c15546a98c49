/** @file
 * Deadlines, which a change to the time of day does not move.
 */
#ifndef FILCH_DEADLINE_H
#define FILCH_DEADLINE_H

#include <filch/detail/compiler.h>

FILCH_DETAIL_BEGIN_C

/** A reading of `CLOCK_MONOTONIC`, in nanoseconds. */
typedef int64_t filch_deadline;

/** The deadline that never passes. */
#define FILCH_NO_DEADLINE INT64_MAX

/** The time so many nanoseconds from now. A negative count means now; one that would overflow, FILCH_NO_DEADLINE. */
FILCH_DETAIL_API filch_deadline filch_deadline_after(int64_t nanoseconds);

FILCH_DETAIL_END_C

#endif
