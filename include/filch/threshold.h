/** @file
 * Named thresholds, which a run can override without a rebuild.
 */
#ifndef FILCH_THRESHOLD_H
#define FILCH_THRESHOLD_H

#include <filch/detail/compiler.h>

FILCH_DETAIL_BEGIN_C

/** Declares a threshold or grain, and gives its value: the one in `FILCH_THRESHOLDS="name=value,..."`, or else the
 * default. It takes a lock, so call it once and not in each task.
 *
 * Letter case and spaces round a name do not matter. A name that is empty or has a comma cannot be overridden. */
FILCH_DETAIL_API size_t filch_threshold(const char *name, size_t default_value);

FILCH_DETAIL_END_C

#endif
