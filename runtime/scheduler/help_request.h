/* For clients whose work outlives whoever queued it, and so cannot sit in a deque.
 *
 * The client keeps the work in a queue of its own, and keeps an request posted while there is any. An idle worker, or a
 * joiner that is waiting for the request's opener, takes the request down and calls `help`. That should post it again
 * if it finds work, and return when it finds none. */
#ifndef FILCH_SCHEDULER_HELP_REQUEST_H
#define FILCH_SCHEDULER_HELP_REQUEST_H

#include "runtime/scheduler/request_list.h"

/* The work belongs to the calling thread's current scope, which should last until the request is joined. */
void filch_help_request_open(filch_help_request *request, void (*help)(filch_help_request *request));

void filch_help_request_post_slowly(filch_help_request *request);

/* From any thread, after queueing work under a lock that `help` takes too, or by a sequentially consistent write. Then
 * either a helper that took the request sees the work, or this sees that the request is down. */
static inline void filch_help_request_post(filch_help_request *request) {
  if (!filch_help_request_is_posted(request)) filch_help_request_post_slowly(request);
}

/* Calls `help`, and helps the other helpers, until the request is down and they have all returned. */
void filch_help_request_join(filch_help_request *request);

#endif
