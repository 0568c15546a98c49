/* Help requests, for work that outlives the function that queued it, and so cannot sit in a deque. Groups use them.
 *
 * The client keeps the work in a queue of its own, and keeps a request posted while there is any. An idle worker, or a
 * joiner that the join rule admits, takes the request and calls `help`. A posting admits a set number of helpers, and
 * the last of them takes the request down. So `help` should post the request again if it finds work, and return when it
 * finds none. */
#ifndef FILCH_SCHEDULER_HELP_REQUEST_H
#define FILCH_SCHEDULER_HELP_REQUEST_H

#include "runtime/scheduler/search.h"

enum {
  FILCH_REQUEST_POSTED = 1,  /* It is in its home's list. Changed under the list's lock. */
  FILCH_REQUEST_WATCHED = 2, /* A thread other than its home sleeps on the claims. */
  FILCH_REQUEST_HELPER = 4   /* Added for each thread that took it, and has not returned from `help`. */
};

typedef struct filch_help_request {
  _Atomic uint32_t claims;
  uint16_t max_helpers;  /* How many helpers each posting admits. */
  uint16_t helpers_left; /* Under the list's lock. */
  void (*help)(struct filch_help_request *request);
  filch_member *home;                         /* Who opened it, and will wait for it. Null if nobody else may help. */
  filch_scope *scope;                         /* Where it was opened. */
  filch_float_mode float_mode;                /* As it was then. */
  struct filch_help_request *previous, *next; /* Under the list's lock. */
} filch_help_request;

/* ---- For clients ---- */

/* `home` is the calling thread's member, or null if nobody else may help. The work belongs to its current scope, which
 * should last until the request is joined. */
void filch_help_request_open(filch_help_request *request, filch_member *home, void (*help)(filch_help_request *request),
                             uint16_t max_helpers);

void filch_help_request_post_slowly(filch_help_request *request);

static inline bool filch_help_request_is_posted(const filch_help_request *request) {
  return (atomic_load_explicit(&request->claims, memory_order_seq_cst) & FILCH_REQUEST_POSTED) != 0;
}

/* From any thread, after queueing work under a lock that `help` takes too, or by a sequentially consistent write. Then
 * either a helper that took the request sees the work, or this sees that the request is down. */
static inline void filch_help_request_post(filch_help_request *request) {
  if (!filch_help_request_is_posted(request)) filch_help_request_post_slowly(request);
}

/* Takes the request down. The caller must then do as a helper does. False if the request was not posted. */
bool filch_help_request_withdraw(filch_help_request *request);

/* The request is down, and no helper is inside. Pairs with the helpers' leaving, whose work it acquires. */
static inline bool filch_help_request_is_finished(const filch_help_request *request) {
  return atomic_load_explicit(&request->claims, memory_order_seq_cst) == 0;
}

/* Calls `help`, and helps the other helpers, until the request is down and they have all returned. */
void filch_help_request_join(filch_help_request *request);

/* ---- For thieves ---- */

/* Pairs with posting: a sleeper sees the request, or the poster's notification sees the sleeper. */
static inline bool filch_request_list_is_empty(const filch_request_list *list) {
  return atomic_load_explicit(&list->count, memory_order_seq_cst) == 0;
}

bool filch_request_list_has_admitted(filch_request_list *list, const filch_wait *wait);

/* Counts the caller as a helper of the oldest request that the wait admits. Null if there is none, or if another thread
 * is using the list. */
filch_help_request *filch_request_list_take(filch_request_list *list, const filch_wait *wait);

/* A helper's last touch of the request. Returns whether it was the last helper. */
bool filch_help_request_leave(filch_help_request *request);

#endif
