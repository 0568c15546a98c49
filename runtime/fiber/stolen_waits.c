#include "runtime/fiber/stolen_waits.h"

#include "runtime/fiber/fiber.h"

void filch_stolen_wait_begin(filch_fiber_set *set, filch_stolen_wait *wait, filch_future *future) {
  const filch_member *const thief = filch_self.is_stolen ? filch_own_member(set->pool) : NULL;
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
