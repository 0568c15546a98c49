#include "runtime/scheduler/scope.h"

#include <errno.h>
#include <stdlib.h>

#include "deque/assertion.h"
#include "runtime/scheduler/state.h"

/* Enough for a few nested steals, so that most workers never allocate: a thread's first malloc costs it an arena. */
enum { SCOPES_PER_BLOCK = 4 };

void filch_scope_init_root(filch_scope *root) { atomic_init(&root->base, INT64_MIN); }

void filch_scope_destroy_root(filch_scope *root) {
  for (filch_scope *block = root->inner; block != NULL;) {
    filch_scope *const next = block[SCOPES_PER_BLOCK - 1].inner;
    free(block);
    block = next;
  }
}

void filch_scope_set_inherited(filch_scope *scope, filch_inherited values) {
  atomic_store_explicit(&scope->context, values.context, memory_order_relaxed);
  atomic_store_explicit(&scope->float_mode, values.float_mode, memory_order_relaxed);
  atomic_store_explicit(&scope->request, values.request, memory_order_relaxed);
}

filch_origin filch_origin_under(filch_scope *parent, const void *subject, filch_member *waiter) {
  const filch_inherited inherited = {.context = atomic_load_explicit(&parent->context, memory_order_relaxed),
                                     .float_mode = atomic_load_explicit(&parent->float_mode, memory_order_relaxed),
                                     .request = atomic_load_explicit(&parent->request, memory_order_relaxed)};
  return (filch_origin){.parent = parent, .subject = subject, .waiter = waiter, .inherited = inherited};
}

bool filch_scope_reserve(filch_member *member) {
  filch_scope *outer = filch_own_scope(member);
  if (outer->inner != NULL) return true;
  const int saved_errno = errno;
  filch_scope *const block = calloc(SCOPES_PER_BLOCK, sizeof *block);
  errno = saved_errno;
  if (block == NULL) return false;
  for (filch_scope *scope = block; scope < block + SCOPES_PER_BLOCK; outer = scope++) {
    outer->inner = scope;
    scope->outer = outer;
    scope->level = outer->level + 1;
  }
  return true;
}

void filch_scope_enter(filch_member *member, const filch_origin *origin) {
  filch_scope *const scope = filch_own_scope(member)->inner;
  FILCH_ASSERT(scope != NULL); /* It has been reserved. */
  const int64_t bottom = atomic_load_explicit(&filch_detail_cursor_v1.bottom, memory_order_relaxed);
  const uint64_t depth = origin->parent != NULL ? filch_scope_depth(origin->parent) + 1 : 0;
  atomic_store_explicit(&scope->depth, depth, memory_order_relaxed);
  atomic_store_explicit(&scope->subject, origin->subject, memory_order_relaxed);
  atomic_store_explicit(&scope->base, bottom, memory_order_relaxed);
  filch_scope_set_inherited(scope, origin->inherited);
  /* Each pairs with the load of whoever follows the pointer, however stale the path that led there. */
  atomic_store_explicit(&scope->waiter, origin->waiter, memory_order_release);
  atomic_store_explicit(&scope->parent, origin->parent, memory_order_release);
  atomic_store_explicit(&member->scope, scope, memory_order_release);
}

void filch_scope_leave(filch_member *member) {
  FILCH_ASSERT(filch_own_scope(member)->outer != NULL);
  atomic_store_explicit(&member->scope, filch_own_scope(member)->outer, memory_order_release); /* As on entry. */
}

filch_scope *filch_scope_of_entry(filch_scope *innermost, int64_t index) {
  filch_scope *scope = innermost;
  while (atomic_load_explicit(&scope->base, memory_order_relaxed) > index) scope = scope->outer;
  return scope;
}

const filch_scope *filch_scope_up(const filch_scope *scope, uint64_t *depth) {
  const filch_scope *const parent = atomic_load_explicit(&scope->parent, memory_order_acquire); /* Pairs with entry. */
  if (parent == NULL || filch_scope_depth(parent) + 1 != *depth || *depth == 0) return NULL;
  --*depth;
  return parent;
}

bool filch_scope_is_under(const filch_scope *scope, const void *subject, uint64_t subject_depth) {
  uint64_t depth = filch_scope_depth(scope);
  for (; scope != NULL && depth > subject_depth; scope = filch_scope_up(scope, &depth)) {
    if (atomic_load_explicit(&scope->subject, memory_order_relaxed) == subject) return true;
  }
  return false;
}
