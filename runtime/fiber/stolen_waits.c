#include "runtime/fiber/stolen_waits.h"

#include "runtime/fiber/carrier.h"
#include "runtime/fiber/fiber.h"
#include "runtime/pool/future.h"

void filch_stolen_wait_begin(filch_fiber_set *set, filch_stolen_wait *wait, filch_future *future) {
  const filch_member *const thief = filch_own_member(set->pool);
  *wait = (filch_stolen_wait){.scope = thief != NULL ? filch_own_scope(thief) : NULL, .future = future};
  if (wait->scope != NULL) filch_list_append(&set->stolen_waits, &wait->link);
}

void filch_stolen_wait_note_change(const filch_fiber_set *set, const filch_stolen_wait *wait) {
  for (filch_link *link = wait->scope != NULL ? set->syncs.first : NULL; link != NULL; link = link->next) {
    filch_idle_sync *const sync = FILCH_ELEMENT_OF(link, filch_idle_sync);
    if (!filch_wait_admits(sync->wait, wait->scope)) continue;
    if (sync->fiber->held_for == wait->future) sync->fiber->held_for = NULL; /* The future may be about to go. */
    sync->has_changed = true;
    (void)filch_fiber_unpark(sync->fiber);
  }
}

void filch_stolen_wait_end(filch_fiber_set *set, const filch_stolen_wait *wait) {
  filch_stolen_wait_note_change(set, wait);
  if (wait->scope != NULL) filch_list_remove(&set->stolen_waits, &wait->link);
}

void filch_stolen_wait_share(filch_fiber_set *set, filch_stolen_wait *wait, filch_loan loan) {
  if (wait->scope == NULL || wait->shared_loan == loan) return;
  wait->shared_loan = loan;
  filch_loan common = FILCH_NO_LOAN;
  for (filch_link *link = set->stolen_waits.first; link != NULL && common == FILCH_NO_LOAN; link = link->next) {
    common = FILCH_ELEMENT_OF(link, filch_stolen_wait)->shared_loan;
  }
  /* Whoever makes a fiber ready sees the loan, or the carrier that is claiming it here will see the fiber. */
  const filch_loan former = atomic_exchange_explicit(&set->common_loan, common, memory_order_seq_cst);
  if (common != former && common != FILCH_NO_LOAN) filch_carriers_claim(set, common);
}
