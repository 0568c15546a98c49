#include "runtime/pool/last_place.h"

#include "runtime/pool/free_places.h"
#include "runtime/scheduler/sleep.h"

/* Two searching workers must not each count on the other, so each counts only on those of higher indices. */
static bool stays_free(const filch_pool_worker *other, const filch_member *idle_worker) {
  if (atomic_load_explicit(&other->runs_job, memory_order_relaxed) || filch_runs_stolen_task(other->member))
    return false;
  return other->member->worker_index > idle_worker->worker_index || filch_state_of(other) != FILCH_WORKING ||
         atomic_load_explicit(&other->member->is_parked, memory_order_seq_cst);
}

bool filch_last_place_must_spare(const filch_member *idle_worker, const filch_member *victim) {
  const filch_member *const spawner = filch_member_is_quiet(victim) ? NULL : filch_first_victim(victim);
  if (spawner == NULL || !atomic_load_explicit(&spawner->stand_in.may_be_spared, memory_order_seq_cst) ||
      !atomic_load_explicit(&spawner->stand_in.is_suspended, memory_order_relaxed) || filch_member_is_quiet(spawner)) {
    return false;
  }
  const filch_pool *const pool = idle_worker->runtime->hook_context;
  for (uint32_t i = pool->runtime->workers_made; i-- > 0;) {
    if (i != idle_worker->worker_index && stays_free(&pool->places.workers[i], idle_worker)) return false;
  }
  return true;
}
