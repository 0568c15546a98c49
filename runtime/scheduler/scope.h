/* Scopes say whose work a thread is doing, so that a joiner can tell which tasks it may take.
 *
 * A thread enters a scope for each piece of work that it steals, and whenever its spawns are to inherit something new.
 * Following `parent` leads from any work, across threads, through everything that waits for that work.
 *
 * Scopes are reused, and freed only with the runtime. So any thread may read one at any time, and at worst reads stale
 * values. A thief reads them between its look at a deque and its CAS. If the CAS succeeds, the entry was there all
 * along, so none of its scopes can have been left, and what the thief read was right. */
#ifndef FILCH_SCHEDULER_SCOPE_H
#define FILCH_SCHEDULER_SCOPE_H

#include <stdatomic.h>

#include "runtime/scheduler/locals.h"

typedef struct filch_scope filch_scope;

/* Only the thread in the scope writes it. */
struct filch_scope {
  _Atomic(filch_scope *) parent;  /* Where the work came from. Null at a root. */
  _Atomic uint64_t depth;         /* One more than the parent's. */
  _Atomic(const void *) subject;  /* The record, request or broadcast that was taken, if any. Never dereferenced. */
  _Atomic(filch_member *) waiter; /* Who will wait for the subject. */
  _Atomic int64_t base;           /* The first deque index that belongs to this scope. */
  _Atomic filch_float_mode float_mode;
  _Atomic(void *) context;
  _Atomic(const struct filch_help_request *) request;

  filch_scope *outer; /* The same thread's enclosing scope. Constant, like the level. */
  uint32_t level;
  filch_scope *inner; /* Kept for reuse. Only the owner reads it. */
};

/* What a scope is entered with. */
typedef struct filch_origin {
  filch_scope *parent;
  const void *subject;
  filch_member *waiter;
  filch_inherited inherited;
} filch_origin;

/* A zeroed scope becomes the first of a stack. Destroying it frees the others. */
void filch_scope_init_root(filch_scope *root);
void filch_scope_destroy_root(filch_scope *root);

void filch_scope_set_inherited(filch_scope *scope, filch_inherited values);

/* The origin of work that was spawned in the scope. */
filch_origin filch_origin_under(filch_scope *parent, const void *subject, filch_member *waiter);

/* Makes sure that the next entry cannot fail. False if there is no memory. */
bool filch_scope_reserve(filch_member *member);
void filch_scope_enter(filch_member *member, const filch_origin *origin);
void filch_scope_leave(filch_member *member);

/* The scope in which the victim pushed the entry with this index. */
filch_scope *filch_scope_of_entry(filch_scope *innermost, int64_t index);

/* The parent, given the scope's depth, which it lowers. Null at a root, or if the parent has been reused and is no
 * longer one level up. So even a walk over stale scopes ends. */
const filch_scope *filch_scope_up(const filch_scope *scope, uint64_t *depth);

static inline uint64_t filch_scope_depth(const filch_scope *scope) {
  return atomic_load_explicit(&scope->depth, memory_order_relaxed);
}

/* Whether the scope lies under the subject, which was spawned in a scope of the given depth. */
bool filch_scope_is_under(const filch_scope *scope, const void *subject, uint64_t subject_depth);

#endif
