/* Searches walk the list without a lock. A member that is removed keeps its link, and one that is added goes first, so
 * a walk never misses a member that stays listed. The links are sequentially consistent: a thread that goes to sleep
 * without seeing a new entry is seen by that member's next notification. */
#include "runtime/scheduler/stand_in.h"

#include "deque/assertion.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"

static filch_member *follow(_Atomic(filch_member *) const *link) {
  return atomic_load_explicit(link, memory_order_seq_cst);
}

void filch_stand_in_list(filch_member *stand_in) {
  filch_stand_in_state *const own = &stand_in->stand_in;
  if (own->is_listed || stand_in->runtime->workers_made == 1) return;
  own->is_listed = true;
  filch_stand_ins *const all = &stand_in->runtime->stand_ins;
  filch_lock_acquire(&all->lock);
  filch_member *const next = follow(&all->listed);
  if (next != NULL) next->stand_in.previous_listed = stand_in;
  own->previous_listed = NULL;
  atomic_store_explicit(&own->next_listed, next, memory_order_seq_cst);
  atomic_store_explicit(&all->listed, stand_in, memory_order_seq_cst);
  filch_lock_release(&all->lock);
}

static bool is_dormant(const filch_member *stand_in) {
  /* Pairs with suspending, so that the look at the deque sees the last spawns. */
  return atomic_load_explicit(&stand_in->stand_in.is_suspended, memory_order_acquire) &&
         filch_member_is_quiet(stand_in);
}

/* A dormant stand-in gets work only when it is resumed or given a help request. Both take the lock that is held here.
 */
static void unlist_if_dormant(filch_member *stand_in) {
  filch_stand_in_state *const own = &stand_in->stand_in;
  filch_stand_ins *const all = &stand_in->runtime->stand_ins;
  filch_lock_acquire(&stand_in->requests.lock);
  if (own->is_listed && is_dormant(stand_in)) {
    own->is_listed = false;
    filch_lock_acquire(&all->lock);
    filch_member *const previous = own->previous_listed;
    filch_member *const next = follow(&own->next_listed);
    if (next != NULL) next->stand_in.previous_listed = previous;
    atomic_store_explicit(previous != NULL ? &previous->stand_in.next_listed : &all->listed, next,
                          memory_order_seq_cst);
    filch_lock_release(&all->lock);
  }
  filch_lock_release(&stand_in->requests.lock);
}

bool filch_visit_stand_ins(const filch_runtime *runtime, bool (*visit)(filch_member *stand_in, void *context),
                           void *context) {
  for (filch_member *each = follow(&runtime->stand_ins.listed); each; each = follow(&each->stand_in.next_listed)) {
    if (visit(each, context)) return true;
    if (is_dormant(each)) unlist_if_dormant(each);
  }
  return false;
}

void filch_stand_in_resume(filch_member *stand_in, const filch_member *worker) {
  atomic_store_explicit(&stand_in->seat, atomic_load_explicit(&worker->seat, memory_order_relaxed),
                        memory_order_relaxed);
  filch_lock_acquire(&stand_in->requests.lock);
  atomic_store_explicit(&stand_in->stand_in.is_suspended, false, memory_order_relaxed);
  filch_stand_in_list(stand_in);
  filch_lock_release(&stand_in->requests.lock);
}

void filch_stand_in_suspend(filch_member *stand_in) {
  atomic_store_explicit(&stand_in->stand_in.is_suspended, true, memory_order_release); /* Pairs with is_dormant. */
}

filch_member *filch_stand_in_take(void) {
  const filch_member *const worker = filch_self.stands_for;
  filch_stand_ins *const all = &worker->runtime->stand_ins;
  FILCH_ASSERT(filch_self.stand_in == NULL);
  filch_lock_acquire(&all->lock);
  filch_member *stand_in = all->spare;
  if (stand_in != NULL) {
    all->spare = stand_in->stand_in.next_spare;
  } else if ((stand_in = filch_member_create(worker->runtime, FILCH_NO_MEMBER_SLOT)) != NULL) {
    stand_in->random_state = worker->slot;
    stand_in->stand_in.next_made = filch_newest_stand_in(worker->runtime);
    atomic_store_explicit(&all->made, stand_in, memory_order_release); /* Pairs with filch_newest_stand_in(). */
  }
  filch_lock_release(&all->lock);
  if (stand_in == NULL) return NULL;
  stand_in->worker_index = worker->worker_index; /* It picks a share of a loop, and names a victim in traces. */
  atomic_store_explicit(&stand_in->stand_in.tier, filch_self.tier, memory_order_relaxed);
  filch_scope_set_inherited(&stand_in->root_scope, filch_inherited_get());
  filch_stand_in_resume(stand_in, worker);
  filch_self.stand_in = stand_in;
  filch_self_switch(stand_in, filch_self.serial_depth);
  return stand_in;
}

void filch_stand_in_give_back(filch_member *stand_in) {
  filch_stand_ins *const all = &stand_in->runtime->stand_ins;
  filch_stand_in_suspend(stand_in);
  filch_lock_acquire(&all->lock);
  stand_in->stand_in.next_spare = all->spare;
  all->spare = stand_in;
  filch_lock_release(&all->lock);
}

void filch_stand_ins_free(filch_runtime *runtime) {
  for (filch_member *stand_in = filch_newest_stand_in(runtime); stand_in != NULL;) {
    filch_member *const next = stand_in->stand_in.next_made;
    filch_member_destroy(stand_in);
    stand_in = next;
  }
}
