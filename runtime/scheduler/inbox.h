/* The inbox holds requests from outside the runtime. Nobody waits for them, so only idle workers take them. */
#ifndef FILCH_SCHEDULER_INBOX_H
#define FILCH_SCHEDULER_INBOX_H

#include "runtime/scheduler/request_list.h"
#include "runtime/scheduler/state.h"

/* The request needs only its `help`, which behaves as help request.h says, and must outlive the runtime's threads. Post
 * it after queueing work by a sequentially consistent write, unless it is posted already. This may start a thread. */
void filch_inbox_post(filch_runtime *runtime, filch_help_request *request);

/* An request that stays up is not notified again. So if no thread could be started for it, new work should post anyway.
 */
static inline bool filch_inbox_wants_retry(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->has_start_failed, memory_order_relaxed);
}

/* For `help` to ask between two pieces of work. If true, there is mail or a task to steal: `help` should leave its
 * request posted and return, and this worker tries that before it comes back. So neither kind starves the other. */
bool filch_inbox_should_give_way(filch_member *worker);

#endif
