#include "runtime/scheduler/member.h"

#include <stdlib.h>
#include <string.h>

/* Half of it is deeper than most recursions go, so they never reach the end of the ring. */
enum { FIRST_DEQUE_CAPACITY = 1024 };

filch_member *filch_member_create(filch_runtime *runtime, uint32_t slot) {
  filch_member *const member = aligned_alloc(alignof(filch_member), sizeof *member);
  if (member == NULL) return NULL;
  memset(member, 0, sizeof *member);
  if (!filch_raw_deque_init(&member->deque, FILCH_DEQUE_FENCED, FIRST_DEQUE_CAPACITY, 0)) {
    free(member);
    return NULL;
  }
  member->runtime = runtime;
  member->slot = slot;
  member->random_state = slot;
  filch_scope_init_root(&member->root_scope);
  atomic_init(&member->scope, &member->root_scope);
  return member;
}

void filch_member_destroy(filch_member *member) {
  if (member == NULL) return;
  filch_scope_destroy_root(&member->root_scope);
  filch_raw_deque_destroy(&member->deque);
  free(member);
}
