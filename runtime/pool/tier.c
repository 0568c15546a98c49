#include "runtime/pool/tier.h"

#include "runtime/pool/future.h"
#include "runtime/pool/state.h"

/* The member whose own code waits for all the work that `thief` has stolen. Null if that code has left its scope. */
static const filch_member *first_victim(const filch_member *thief) {
  const filch_scope *scope = filch_own_scope(thief);
  uint64_t depth = filch_scope_depth(scope);
  while (scope != NULL && scope->outer != NULL) scope = filch_scope_up(scope, &depth);
  return scope != NULL ? (const filch_member *)((uintptr_t)scope - offsetof(filch_member, root_scope)) : NULL;
}

static uint32_t tier_of_stolen_work(const filch_pool *pool) {
  const filch_member *const thief = filch_own_member(pool);
  const filch_member *const victim = thief != NULL ? first_victim(thief) : NULL;
  if (victim == NULL) return 0;
  if (!victim->is_stand_in) {
    return atomic_load_explicit(&pool->places.workers[victim->worker_index].job_tier, memory_order_relaxed);
  }
  return atomic_load_explicit(&victim->stand_in.tier, memory_order_relaxed) % (pool->runtime->workers_made + 1) + 1;
}

uint32_t filch_tier_of_new_job(const filch_pool *pool) {
  uint32_t tier = filch_self.is_stolen && pool->runtime->workers_made > 1 ? tier_of_stolen_work(pool) : 0;
  for (const filch_runner *runner = filch_self.runner; tier == 0 && runner != NULL; runner = runner->outer) {
    if (runner->pool == pool) tier = filch_tier_of(&runner->entry);
  }
  return tier;
}
