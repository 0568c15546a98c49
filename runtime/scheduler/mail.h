/* For work that only one worker may do. It takes its mail when it is idle, by turns with all other work. */
#ifndef FILCH_SCHEDULER_MAIL_H
#define FILCH_SCHEDULER_MAIL_H

#include "runtime/scheduler/request_list.h"

/* The request is as for the inbox, and the worker has a lodger. */
void filch_mail_post(filch_member *worker, filch_help_request *request);

/* Finds a lodger a home: the calling worker, or a sleeping one that has fewer. Its thread then does not retire. */
filch_member *filch_mail_lodge(filch_member *self);

/* On the home's own thread. */
static inline void filch_mail_unlodge(filch_member *home) {
  atomic_fetch_sub_explicit(&home->lodgers, 1, memory_order_relaxed);
}

#endif
