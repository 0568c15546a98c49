/* Requests, and the request lists that they are posted on. help request.h is the side that clients see. */
#ifndef FILCH_SCHEDULER_REQUEST_LIST_H
#define FILCH_SCHEDULER_REQUEST_LIST_H

#include "runtime/scheduler/member.h"
#include "runtime/scheduler/wait.h"

enum {
  FILCH_HELP_REQUEST_POSTED = 1,  /* It is on the request list. Changed under the request list's lock. */
  FILCH_HELP_REQUEST_WATCHED = 2, /* A thread other than its home sleeps on the claims. */
  FILCH_HELP_REQUEST_HELPER = 4   /* One for each thread that took it, and has not come back. */
};

/* A request for one more helper, on behalf of work that sits in a client's own queue. */
typedef struct filch_help_request {
  _Atomic uint32_t claims;
  void (*help)(struct filch_help_request *request);
  filch_member *home;                         /* Who opened it, and will wait for it. Null if nobody else may help. */
  filch_scope *scope;                         /* Where it was opened. */
  filch_float_mode float_mode;                /* As it was then. */
  struct filch_help_request *previous, *next; /* Under the request list's lock. */
} filch_help_request;

/* Pairs with pinning: a sleeper sees the request, or the poster's notification sees the sleeper. */
static inline bool filch_request_list_is_empty(const filch_request_list *request_list) {
  return atomic_load_explicit(&request_list->count, memory_order_seq_cst) == 0;
}

/* Pairs with taking: a helper sees the work that was queued before this, or this sees that the request is down. */
static inline bool filch_help_request_is_posted(const filch_help_request *request) {
  return (atomic_load_explicit(&request->claims, memory_order_seq_cst) & FILCH_HELP_REQUEST_POSTED) != 0;
}

/* False if it was there already. */
bool filch_request_list_add(filch_request_list *request_list, filch_help_request *request);

/* Whether any request lies under the wait's subject. */
bool filch_request_list_suits(filch_request_list *request_list, const filch_wait *wait);

/* Takes the oldest such request, turning POSTED into a HELPER. Null if there is none. */
filch_help_request *filch_request_list_take(filch_request_list *request_list, const filch_wait *wait);

/* False if it was not there. */
bool filch_request_list_withdraw(filch_request_list *request_list, filch_help_request *request);

#endif
