#include "runtime/scheduler/inbox.h"

#include "runtime/scheduler/sleep.h"

void filch_inbox_post(filch_runtime *runtime, filch_help_request *request) {
  const bool is_retry = filch_inbox_wants_retry(runtime);
  if (is_retry) atomic_store_explicit(&runtime->has_start_failed, false, memory_order_relaxed);
  if (filch_request_list_add(&runtime->inbox, request) || is_retry) filch_notify(runtime, NULL);
}

static bool is_quiet(const filch_member *member) {
  const filch_deque_view view = filch_deque_look(&member->deque);
  return view.public_count == 0 && view.state == FILCH_DEQUE_SEALED &&
         filch_request_list_is_empty(&member->request_list);
}

/* Looks at one worker a call, and stays with it for as long as it has work. */
bool filch_inbox_should_give_way(filch_member *worker) {
  const filch_runtime *const runtime = worker->runtime;
  const filch_member *const other = runtime->workers[worker->watched];
  if (other != worker && !is_quiet(other)) {
    worker->steals_first = true;
    return true;
  }
  if (++worker->watched == runtime->worker_places) worker->watched = 0;
  return !filch_request_list_is_empty(&worker->mailbox);
}
