/* The limit on live fibers, and their reuse. */
#ifndef FILCH_FIBER_STOCK_H
#define FILCH_FIBER_STOCK_H

#include "runtime/fiber/state.h"

/* Counts one more fiber as live, and gives it with its stack. */
filch_status filch_stock_take(filch_fiber_host *host, bool may_wait, filch_deadline deadline, filch_fiber **fiber);

/* One fewer is live, though it may not have left its stack yet. */
void filch_stock_count_out(filch_fiber_host *host);

/* Keeps the fiber and its stack for another job. */
void filch_stock_return(filch_fiber *fiber);

void filch_stock_notify_all(filch_fiber_host *host);

void filch_stock_destroy(filch_fiber_host *host);

#endif
