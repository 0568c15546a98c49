/* Which group's task the running code is part of, for filch_cancellation_requested().
 *
 * The scheduler hands filch_self.request on to stolen work, by way of the spawner's scope, and gives a helper the
 * request that it took. A thread that runs a group's tasks without taking the request must set both copies itself. */
#ifndef FILCH_GROUPS_ENCLOSING_H
#define FILCH_GROUPS_ENCLOSING_H

#include "runtime/groups/state.h"
#include "runtime/scheduler/self.h"

/* Null if there is none. A group's state begins with its request. */
static inline const filch_group_state *filch_enclosing_group(void) {
  return (const filch_group_state *)filch_self.request;
}

/* The thread's scope, or null if it has none or may not change it. Older spawns must keep what they inherit, so the
 * scope may change only if there are none. */
static inline filch_scope *filch_changeable_scope(void) {
  const filch_member *const self = filch_attached_member();
  /* The acquire pairs with the CAS of the last spawn's thief, which has read the scope by then. */
  const bool may_change = self != NULL && atomic_load_explicit(&filch_detail_cursor_v1.bottom, memory_order_relaxed) ==
                                              atomic_load_explicit(&self->deque.top, memory_order_acquire);
  return FILCH_DETAIL_LIKELY(may_change) ? filch_own_scope(self) : NULL;
}

static inline void filch_set_enclosing(filch_scope *changeable, const filch_help_request *request) {
  filch_self.request = request;
  atomic_store_explicit(&changeable->request, request, memory_order_relaxed);
}

/* What filch_group_enter() changed. */
typedef struct filch_enclosure {
  const filch_help_request *outer;
  filch_scope *changed_scope;
  filch_member *has_new_scope;
} filch_enclosure;

/* Makes the group the enclosing one. That fails outside a runtime, or without memory for a scope; each task then gets
 * the same effect, more slowly, from filch_call_inheriting(). */
static inline filch_enclosure filch_group_enter(const filch_group_state *group) {
  filch_enclosure enclosure = {.outer = filch_self.request};
  filch_member *const self = filch_attached_member();
  if (enclosure.outer == &group->request || self == NULL) return enclosure;
  enclosure.changed_scope = filch_changeable_scope();
  if (enclosure.changed_scope != NULL) {
    filch_set_enclosing(enclosure.changed_scope, &group->request);
  } else if (filch_scope_reserve(self)) {
    filch_origin origin = filch_origin_under(filch_own_scope(self), NULL, NULL);
    filch_self.request = origin.inherited.request = &group->request;
    filch_scope_enter(self, &origin);
    enclosure.has_new_scope = self;
  }
  return enclosure;
}

static inline void filch_group_leave(filch_enclosure enclosure) {
  if (enclosure.changed_scope != NULL) {
    filch_set_enclosing(enclosure.changed_scope, enclosure.outer);
  } else if (enclosure.has_new_scope != NULL) {
    filch_self.request = enclosure.outer;
    filch_scope_leave(enclosure.has_new_scope);
  }
}

#endif
