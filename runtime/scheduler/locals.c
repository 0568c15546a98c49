#include "runtime/scheduler/locals.h"

#include <filch/context.h>
#include <filch/detail/serial.h>

#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/self.h"

FILCH_THREAD_LOCAL filch_locals filch_self;

void filch_detail_begin_serial(void) { filch_self_switch(filch_self.member, filch_self.serial_depth + 1); }

filch_status filch_detail_end_serial(filch_status status) {
  filch_self_switch(filch_self.member, filch_self.serial_depth - 1);
  return status;
}

/* Thieves read what they inherit from the spawner's scope, so new values need a new scope. */
static void call_in_new_scope(filch_member *self, filch_inherited values, filch_function function, void *argument) {
  if (filch_scope_reserve(self)) {
    filch_scope_enter(self, &(filch_origin){.parent = filch_own_scope(self), .inherited = values});
    filch_call_user(function, argument);
    filch_scope_leave(self);
  } else { /* Without memory for a scope, thieves get none of the work. */
    filch_detail_begin_serial();
    filch_call_user(function, argument);
    (void)filch_detail_end_serial(FILCH_OK);
  }
}

/* The thread is already in the floating-point mode of `values`. */
static void call_with_context(filch_inherited values, filch_function function, void *argument) {
  void *const outer_context = filch_self.context;
  const struct filch_help_request *const outer_request = filch_self.request;
  const filch_member *const member_before = filch_self.member;
  filch_self.context = values.context;
  filch_self.request = values.request;
  if (filch_attached_member() != NULL) {
    call_in_new_scope(filch_self.member, values, function, argument);
  } else {
    filch_call_user(function, argument);
  }
  filch_self.context = outer_context;
  filch_self.request = outer_request;
  /* A thread that joined a runtime meanwhile gave the inner values to its root scope. */
  if (filch_self.member != NULL && filch_self.member != member_before) {
    atomic_store_explicit(&filch_self.member->root_scope.context, outer_context, memory_order_relaxed);
    atomic_store_explicit(&filch_self.member->root_scope.request, outer_request, memory_order_relaxed);
  }
}

void filch_call_inheriting(filch_inherited values, filch_function function, void *argument) {
  const filch_inherited own =
      filch_inherited_swap((filch_inherited){filch_self.context, values.float_mode, filch_self.request});
  call_with_context(values, function, argument);
  (void)filch_inherited_swap(own);
}

void filch_context_run(void *value, filch_function function, void *argument) {
  call_with_context((filch_inherited){value, filch_float_mode_get(), filch_self.request}, function, argument);
}

void *filch_context_get(void) { return filch_self.context; }
