#include "runtime/scheduler/help_request.h"

#include "deque/assertion.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/stand_in.h"

/* ---- A member's list, under its lock ---- */

static bool is_listed(const filch_help_request *request) {
  return (atomic_load_explicit(&request->claims, memory_order_relaxed) & FILCH_REQUEST_POSTED) != 0;
}

static void append(filch_request_list *list, filch_help_request *request) {
  request->previous = list->last;
  request->next = NULL;
  request->helpers_left = request->max_helpers;
  *(list->last != NULL ? &list->last->next : &list->first) = request;
  list->last = request;
  /* These pair with the last look of a sleeper: the request's own waiter, and any other. */
  atomic_fetch_add_explicit(&request->claims, FILCH_REQUEST_POSTED, memory_order_seq_cst);
  atomic_fetch_add_explicit(&list->count, 1, memory_order_seq_cst);
}

static void take_down(filch_request_list *list, filch_help_request *request, uint32_t added_claims) {
  const uint32_t count = atomic_load_explicit(&list->count, memory_order_relaxed);
  FILCH_ASSERT(count > 0 && is_listed(request));
  *(request->previous != NULL ? &request->previous->next : &list->first) = request->next;
  *(request->next != NULL ? &request->next->previous : &list->last) = request->previous;
  atomic_store_explicit(&list->count, count - 1, memory_order_relaxed);
  /* Pairs with posting: a client that still sees the request posted has queued its work before the helper looks. */
  atomic_fetch_add_explicit(&request->claims, added_claims - FILCH_REQUEST_POSTED, memory_order_seq_cst);
}

static filch_help_request *oldest_admitted(const filch_request_list *list, const filch_wait *wait) {
  filch_help_request *request = list->first;
  while (request != NULL && !filch_wait_admits(wait, request->scope)) request = request->next;
  return request;
}

/* ---- Helpers ---- */

bool filch_request_list_has_admitted(filch_request_list *list, const filch_wait *wait) {
  if (filch_request_list_is_empty(list)) return false;
  filch_lock_acquire(&list->lock);
  const bool has_admitted = oldest_admitted(list, wait) != NULL;
  filch_lock_release(&list->lock);
  return has_admitted;
}

filch_help_request *filch_request_list_take(filch_request_list *list, const filch_wait *wait) {
  /* Every searcher sees a posting at once. If they all queued for the lock, most would go to sleep on it, and so would
   * the next thread to post. The last look before sleeping does wait for the lock, so no request is missed. */
  if (filch_lock_seems_taken(&list->lock) || !filch_lock_try_to_acquire(&list->lock)) return NULL;
  filch_help_request *const request = filch_wait_is_over(wait) ? NULL : oldest_admitted(list, wait);
  if (request != NULL && --request->helpers_left == 0) {
    take_down(list, request, FILCH_REQUEST_HELPER);
  } else if (request != NULL) {
    atomic_fetch_add_explicit(&request->claims, FILCH_REQUEST_HELPER, memory_order_seq_cst); /* As in taking down. */
  }
  filch_lock_release(&list->lock);
  return request;
}

bool filch_help_request_leave(filch_help_request *request) {
  /* Releases the work's results to the waiter, and pairs with its declaration that it will sleep. */
  const uint32_t claims = atomic_fetch_sub_explicit(&request->claims, FILCH_REQUEST_HELPER, memory_order_seq_cst);
  FILCH_ASSERT(claims >= FILCH_REQUEST_HELPER);
  if (claims >= 2 * FILCH_REQUEST_HELPER) return false;
  if (claims & FILCH_REQUEST_WATCHED) filch_futex_wake(&request->claims, 1); /* This does not touch the word. */
  return true;
}

/* ---- Clients ---- */

void filch_help_request_open(filch_help_request *request, filch_member *home, void (*help)(filch_help_request *request),
                             uint16_t max_helpers) {
  FILCH_ASSERT(max_helpers > 0);
  *request = (filch_help_request){.max_helpers = max_helpers,
                                  .help = help,
                                  .home = home,
                                  .scope = home != NULL ? filch_own_scope(home) : NULL,
                                  .float_mode = filch_float_mode_get()};
}

void filch_help_request_post_slowly(filch_help_request *request) {
  filch_member *const home = request->home;
  const filch_scope *const scope = request->scope; /* Once the request is posted, its waiter may free it. */
  if (home == NULL) {
    atomic_fetch_or_explicit(&request->claims, FILCH_REQUEST_POSTED, memory_order_seq_cst); /* Pairs with withdraw. */
    return;
  }
  filch_lock_acquire(&home->requests.lock);
  const bool is_new = !is_listed(request);
  if (home->is_stand_in) filch_stand_in_list(home);
  if (is_new) append(&home->requests, request);
  filch_lock_release(&home->requests.lock);
  if (is_new && !filch_joiner_wake_for_work(home, request)) filch_notify(home->runtime, scope);
}

bool filch_help_request_withdraw(filch_help_request *request) {
  /* Pairs with posting. */
  if (request->home == NULL) return atomic_exchange_explicit(&request->claims, 0, memory_order_seq_cst) != 0;
  filch_request_list *const list = &request->home->requests;
  filch_lock_acquire(&list->lock);
  const bool was_listed = is_listed(request);
  if (was_listed) take_down(list, request, 0);
  filch_lock_release(&list->lock);
  return was_listed;
}

/* Pairs with a helper's leaving, whose work it acquires, and is the look that follows a declaration of sleep. */
static uint32_t claims_of(const filch_help_request *request) {
  return atomic_load_explicit(&request->claims, memory_order_seq_cst) & ~(uint32_t)FILCH_REQUEST_WATCHED;
}

static bool is_finished_or_posted(const void *request) {
  const uint32_t claims = claims_of(request);
  return claims == 0 || (claims & FILCH_REQUEST_POSTED);
}

/* Helpers wake the request's home. Any other waiter sleeps on the request itself, until the last helper leaves. */
static void sleep_until_helpers_leave(filch_help_request *request) {
  const uint32_t claims = atomic_fetch_or_explicit(&request->claims, FILCH_REQUEST_WATCHED, memory_order_relaxed);
  if (claims >= FILCH_REQUEST_HELPER) {
    (void)filch_futex_wait(&request->claims, claims | FILCH_REQUEST_WATCHED, FILCH_NEVER_NS);
  }
}

void filch_help_request_join(filch_help_request *request) {
  for (uint32_t claims = claims_of(request); claims != 0; claims = claims_of(request)) {
    if (claims & FILCH_REQUEST_POSTED) {
      if (filch_help_request_withdraw(request)) request->help(request);
    } else if (request->home == filch_attached_member()) {
      (void)filch_work_until(request->home, &(filch_wait){.is_over = is_finished_or_posted,
                                                          .condition = request,
                                                          .subject = request,
                                                          .subject_depth = filch_scope_depth(request->scope)});
    } else {
      sleep_until_helpers_leave(request);
    }
  }
}
