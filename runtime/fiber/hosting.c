#include "runtime/fiber/hosting.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/thread_state.h"

/* Returns its last argument. */
static bool restore(filch_thread_state *state, bool is_parent) {
  if (is_parent) {
    filch_thread_state_restore(state);
  } else {
    filch_thread_state_restore_in_child(state);
  }
  return is_parent;
}

bool filch_host_turn(filch_pool *pool) {
  filch_thread_state state;
  const bool was_working = filch_pause_work();
  filch_thread_state_save(&state);
  const bool is_parent =
      restore(&state, filch_carrier_use_place(filch_fiber_set_of(pool)->carriers[0], pool->places.workers));
  filch_resume_work(was_working);
  return is_parent;
}

void filch_host_run(filch_fiber *fiber) {
  filch_thread_state state;
  filch_thread_state_save(&state);
  (void)restore(&state, filch_carrier_run(fiber->carrier, fiber));
}

filch_fiber *filch_host_begin_hold(filch_fiber_set *set) {
  filch_carrier *const carrier = set->carriers[0];
  if (filch_carrier_holder(carrier) == NULL) (void)filch_borrower_dismiss(set->pool, &carrier->borrower, false);
  carrier->place = set->pool->places.workers;
  set->host.carrier = carrier;
  return &set->host;
}

void filch_host_end_hold(filch_fiber_set *set) {
  filch_carrier *const carrier = set->carriers[0];
  if (filch_carrier_holder(carrier) != NULL) return;
  filch_borrower_readmit(set->pool, &carrier->borrower);
  if (!filch_carrier_try_to_idle(carrier)) (void)filch_place_request(set->pool, &carrier->borrower);
}
