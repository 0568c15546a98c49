/* Regions whose spawns inherit something other than what the enclosing work does. */
#include <filch/context.h>
#include <filch/detail/serial.h>

#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/self.h"

void filch_detail_begin_serial(void) { filch_self_switch(filch_self.member, filch_self.serial_depth + 1); }

filch_status filch_detail_end_serial(filch_status status) {
  filch_self_switch(filch_self.member, filch_self.serial_depth - 1);
  return status;
}

/* The new scope also takes the current floating-point mode. */
static void run_in_new_scope(filch_member *self, filch_function function, void *argument) {
  if (!filch_scope_reserve(self)) { /* Thieves could not be told, so they get none of the work. */
    filch_detail_begin_serial();
    filch_call_user(function, argument);
    (void)filch_detail_end_serial(FILCH_OK);
    return;
  }
  filch_scope_enter(
      self, &(filch_origin){
                .parent = filch_own_scope(self), .float_mode = filch_float_mode_get(), .context = filch_self.context});
  filch_call_user(function, argument);
  filch_scope_leave(self);
}

void filch_context_run(void *value, filch_function function, void *argument) {
  void *const outer_value = filch_self.context;
  const filch_member *const member_before = filch_self.member;
  filch_self.context = value;
  if (filch_attached_member() != NULL) {
    run_in_new_scope(filch_self.member, function, argument);
  } else {
    filch_call_user(function, argument);
  }
  filch_self.context = outer_value;
  /* A thread that joined the default runtime meanwhile gave the value to its root scope. */
  if (filch_self.member != NULL && filch_self.member != member_before) {
    atomic_store_explicit(&filch_self.member->root_scope.context, outer_value, memory_order_relaxed);
  }
}

void *filch_context_get(void) { return filch_self.context; }
