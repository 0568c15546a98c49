/** @file
 * A pointer of the user's, such as a request id, that follows work from thread to thread. It costs spawn nothing.
 */
#ifndef FILCH_CONTEXT_H
#define FILCH_CONTEXT_H

#include <filch/task.h>

FILCH_DETAIL_BEGIN_C

/** Calls the function. It, and all the work that it starts, see `value` from filch_context_get(). Calls may nest. A
 * spawn is synced on the same side of this call as it was made. */
FILCH_DETAIL_API void filch_context_run(void *value, filch_function function, void *argument);

/** The value of the innermost filch_context_run() that this code runs under, on whichever thread; or null. */
FILCH_DETAIL_API void *filch_context_get(void);

FILCH_DETAIL_END_C

#endif
