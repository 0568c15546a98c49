#include "runtime/fiber/carrier_threads.h"

#include <stdlib.h>

#include "runtime/fiber/carrier.h"
#include "runtime/pool/workers.h"

/* Returns whether the thread is to end. It has found no place by its deadline, or it has been dismissed. */
static bool retire(filch_carrier *self) {
  filch_fiber_set *const set = self->set;
  filch_lock_acquire(&set->lock);
  const bool is_spare =
      filch_carrier_fiber_count(self) == 0 &&
      (set->is_stopping || (self != set->carriers[0] && filch_borrower_dismiss(set->pool, &self->borrower, true)));
  if (is_spare) self->has_thread = false;
  filch_lock_release(&set->lock);
  return is_spare;
}

static void carrier_main(void *carrier) {
  filch_carrier *const self = carrier;
  filch_pool *const pool = self->set->pool;
  if (self->predecessor != NULL) filch_thread_join(self->predecessor);
  filch_self = FILCH_CARRIER_LOCALS;
  self->seat = FILCH_NO_SEAT;
  for (filch_deadline deadline = filch_pool_idle_deadline(pool);;) {
    filch_pool_worker *const place = filch_place_await(pool, &self->borrower, deadline);
    if (place == NULL && retire(self)) break;
    deadline = FILCH_NO_DEADLINE;
    if (place == NULL) continue;
    if (!filch_carrier_use_place(self, place)) break;
    deadline = filch_pool_idle_deadline(pool);
  }
  filch_never_join_default_runtime();
  filch_observer.thread_exit();
}

filch_status filch_carrier_ensure_thread(filch_carrier *carrier) {
  if (carrier->has_thread || carrier->borrower.is_hosted) return FILCH_OK;
  const filch_runtime *const runtime = carrier->set->pool->runtime;
  const filch_member *const worker = carrier->borrower.preferred->member;
  const filch_thread_request request = {.placement = &runtime->placement,
                                        .seat = FILCH_NO_SEAT,
                                        .number = runtime->workers_made + 1 + worker->worker_index,
                                        .stack_size = FILCH_MIN_STACK_SIZE,
                                        .main = carrier_main,
                                        .argument = carrier,
                                        .may_stand_by = true};
  carrier->predecessor = carrier->thread;
  const filch_status status = filch_thread_start(&request, &carrier->thread);
  carrier->has_thread = status == FILCH_OK;
  if (carrier->has_thread) {
    filch_borrower_readmit(carrier->set->pool, &carrier->borrower);
  } else {
    carrier->thread = carrier->predecessor;
  }
  return status;
}

filch_carrier *filch_carrier_add(filch_fiber_set *set, filch_pool_worker *preferred, uint32_t tier) {
  filch_carrier *const carrier = aligned_alloc(alignof(filch_carrier), sizeof *carrier);
  uint64_t *const claims = calloc(filch_claim_words(set->pool->runtime->workers_made), sizeof *claims);
  if (carrier == NULL || claims == NULL) {
    free(carrier);
    free(claims);
    return NULL;
  }
  *carrier = (filch_carrier){.borrower = {.preferred = preferred, .claims = claims}, .set = set, .tier = tier};
  carrier->borrower.is_hosted = set->pool->runtime->workers_made == 1;
  filch_carrier_init_inbox(carrier);
  filch_list_append(&set->all_carriers, &carrier->link);
  return carrier;
}

static bool add_one_for_each_place(filch_fiber_set *set) {
  const uint32_t count = set->pool->runtime->workers_made;
  set->carriers = calloc(count, sizeof(filch_carrier *));
  for (uint32_t i = 0; set->carriers != NULL && i < count; i++) {
    set->carriers[i] = filch_carrier_add(set, &set->pool->places.workers[i], 0);
    if (set->carriers[i] == NULL) return false;
  }
  return set->carriers != NULL;
}

filch_status filch_carriers_start(filch_fiber_set *set) {
  filch_lock_acquire(&set->lock);
  const filch_status status =
      add_one_for_each_place(set) ? filch_carrier_ensure_thread(set->carriers[0]) : FILCH_NO_MEMORY;
  filch_lock_release(&set->lock);
  return status;
}

void filch_carriers_stop(filch_fiber_set *set) {
  filch_lock_acquire(&set->lock);
  set->is_stopping = true;
  filch_lock_release(&set->lock);
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    (void)filch_borrower_dismiss(set->pool, &FILCH_ELEMENT_OF(link, filch_carrier)->borrower, false);
  }
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    filch_thread *const thread = FILCH_ELEMENT_OF(link, filch_carrier)->thread;
    if (thread != NULL) filch_thread_join(thread);
  }
}

void filch_carriers_free(filch_fiber_set *set) {
  for (filch_link *link = set->all_carriers.first; link != NULL;) {
    filch_carrier *const carrier = FILCH_ELEMENT_OF(link, filch_carrier);
    link = link->next;
    free(carrier->borrower.claims);
    free(carrier);
  }
  free((void *)set->carriers);
}
