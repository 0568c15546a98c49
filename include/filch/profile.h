/** @file
 * Profiles and traces of a region of the program. `FILCH_PROFILE=FILE` and `FILCH_TRACE=FILE` record all of it.
 *
 * A recording covers every thread, runtime and pool of the process. Work that was handed out before it started is left
 * out. One that is still running at exit is written then. A forked child inherits none.
 */
#ifndef FILCH_PROFILE_H
#define FILCH_PROFILE_H

#include <filch/status.h>

FILCH_DETAIL_BEGIN_C

/** Starts to measure work, span and task sizes. The file is replaced at the stop, and not before.
 *
 * A null path marks the region that `FILCH_PROFILE` is to cover: what was measured so far is dropped. If the variable
 * is not set, nothing is recorded, so the call can stay in a released program.
 *
 * Returns FILCH_IN_USE if another profile is being recorded, or FILCH_CANNOT_WRITE with the cause in `errno`. */
FILCH_DETAIL_API filch_status filch_profile_start(const char *path);

/** Ends the profile that filch_profile_start() began, if any, and writes it. It may return FILCH_CANNOT_WRITE. */
FILCH_DETAIL_API filch_status filch_profile_stop(void);

/** As filch_profile_start(), for a timeline in the Chrome trace format and for `FILCH_TRACE`. */
FILCH_DETAIL_API filch_status filch_trace_start(const char *path);

/** As filch_profile_stop(), for the timeline. */
FILCH_DETAIL_API filch_status filch_trace_stop(void);

FILCH_DETAIL_END_C

#endif
