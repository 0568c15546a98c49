#include "runtime/scheduler/request_list.h"

static bool is_pinned(const filch_help_request *request) {
  return (atomic_load_explicit(&request->claims, memory_order_relaxed) & FILCH_HELP_REQUEST_POSTED) != 0;
}

static void unpin(filch_request_list *request_list, filch_help_request *request) {
  *(request->previous != NULL ? &request->previous->next : &request_list->first) = request->next;
  *(request->next != NULL ? &request->next->previous : &request_list->last) = request->previous;
  atomic_store_explicit(&request_list->count, atomic_load_explicit(&request_list->count, memory_order_relaxed) - 1,
                        memory_order_relaxed);
}

static filch_help_request *first_that_suits(const filch_request_list *request_list, const filch_wait *wait) {
  filch_help_request *request = request_list->first;
  while (request != NULL && !filch_wait_admits(wait, request->scope)) request = request->next;
  return request;
}

bool filch_request_list_add(filch_request_list *request_list, filch_help_request *request) {
  filch_lock_acquire(&request_list->lock);
  const bool is_new = !is_pinned(request);
  if (is_new) {
    request->previous = request_list->last;
    request->next = NULL;
    *(request_list->last != NULL ? &request_list->last->next : &request_list->first) = request;
    request_list->last = request;
    /* These pair with the last look of a sleeper: the request's own waiter, and any other. */
    atomic_fetch_add_explicit(&request->claims, FILCH_HELP_REQUEST_POSTED, memory_order_seq_cst);
    atomic_fetch_add_explicit(&request_list->count, 1, memory_order_seq_cst);
  }
  filch_lock_release(&request_list->lock);
  return is_new;
}

bool filch_request_list_suits(filch_request_list *request_list, const filch_wait *wait) {
  if (filch_request_list_is_empty(request_list)) return false;
  filch_lock_acquire(&request_list->lock);
  const bool suits = first_that_suits(request_list, wait) != NULL;
  filch_lock_release(&request_list->lock);
  return suits;
}

filch_help_request *filch_request_list_take(filch_request_list *request_list, const filch_wait *wait) {
  filch_lock_acquire(&request_list->lock);
  filch_help_request *const request = first_that_suits(request_list, wait);
  if (request != NULL) {
    unpin(request_list, request);
    /* Pairs with posting: a client that still sees POSTED has queued its work before the helper looks. */
    atomic_fetch_add_explicit(&request->claims, FILCH_HELP_REQUEST_HELPER - FILCH_HELP_REQUEST_POSTED,
                              memory_order_seq_cst);
  }
  filch_lock_release(&request_list->lock);
  return request;
}

bool filch_request_list_withdraw(filch_request_list *request_list, filch_help_request *request) {
  filch_lock_acquire(&request_list->lock);
  const bool was_on_request_list = is_pinned(request);
  if (was_on_request_list) {
    unpin(request_list, request);
    atomic_fetch_sub_explicit(&request->claims, FILCH_HELP_REQUEST_POSTED, memory_order_seq_cst); /* As in taking. */
  }
  filch_lock_release(&request_list->lock);
  return was_on_request_list;
}
