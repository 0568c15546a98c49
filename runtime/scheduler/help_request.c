#include "runtime/scheduler/help_request.h"

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/default_runtime.h"
#include "runtime/scheduler/search.h"
#include "runtime/scheduler/sleep.h"

void filch_help_request_open(filch_help_request *request, void (*help)(filch_help_request *request)) {
  filch_member *const home = filch_member_with_thieves();
  *request = (filch_help_request){.help = help,
                                  .home = home,
                                  .scope = home != NULL ? filch_own_scope(home) : NULL,
                                  .float_mode = filch_float_mode_get()};
}

void filch_help_request_post_slowly(filch_help_request *request) {
  filch_member *const home = request->home;
  const filch_scope *const scope = request->scope;
  if (home == NULL) {
    atomic_fetch_or_explicit(&request->claims, FILCH_HELP_REQUEST_POSTED,
                             memory_order_seq_cst); /* Pairs with withdraw. */
  } else if (filch_request_list_add(&home->request_list, request) && !filch_joiner_wake_for_work(home, request)) {
    filch_notify(home->runtime, scope);
  }
}

static bool withdraw(filch_help_request *request) {
  if (request->home != NULL) return filch_request_list_withdraw(&request->home->request_list, request);
  return atomic_exchange_explicit(&request->claims, 0, memory_order_seq_cst) != 0; /* Pairs with posting. */
}

/* Pairs with a helper's leaving, whose work it acquires, and is the look that follows a declaration of sleep. */
static uint32_t claims_of(const filch_help_request *request) {
  return atomic_load_explicit(&request->claims, memory_order_seq_cst) & ~(uint32_t)FILCH_HELP_REQUEST_WATCHED;
}

static bool needs_its_waiter(const void *request) {
  const uint32_t claims = claims_of(request);
  return claims == 0 || (claims & FILCH_HELP_REQUEST_POSTED);
}

/* The helpers wake the request's home. Any other waiter sleeps on the request itself, until the last of them leaves. */
static void watch(filch_help_request *request) {
  const uint32_t claims = atomic_fetch_or_explicit(&request->claims, FILCH_HELP_REQUEST_WATCHED, memory_order_relaxed);
  if (claims >= FILCH_HELP_REQUEST_HELPER)
    (void)filch_futex_wait(&request->claims, claims | FILCH_HELP_REQUEST_WATCHED, FILCH_NEVER_NS);
}

void filch_help_request_join(filch_help_request *request) {
  for (uint32_t claims = claims_of(request); claims != 0; claims = claims_of(request)) {
    if (claims & FILCH_HELP_REQUEST_POSTED) {
      if (withdraw(request)) request->help(request);
    } else if (request->home == filch_attached_member()) {
      filch_work_until(request->home, &(filch_wait){.subject = request,
                                                    .subject_depth = filch_scope_depth(request->scope),
                                                    .is_over = needs_its_waiter,
                                                    .condition = request});
    } else {
      watch(request);
    }
  }
}
