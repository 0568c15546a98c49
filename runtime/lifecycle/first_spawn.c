/* The ways into the scheduler that may be a thread's first, and so have to join the default runtime. */
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/task.h"

/* The spawn went to the dummy slot. Joins the default runtime if that is what was lacking, and spawns again. */
static void spawn_from_detached_cursor(filch_detail_record *record) {
  filch_self_reset_cursor();
  if (filch_parallel_member() == NULL) {
    filch_run_early(record);
  } else {
    filch_detail_spawn(record, atomic_load_explicit(&record->run, memory_order_relaxed));
  }
}

void filch_detail_finish_spawn(void *run) {
  filch_member *const self = filch_attached_member();
  if (self != NULL) {
    filch_finish_spawn(self, filch_record_of(run));
  } else {
    spawn_from_detached_cursor(filch_record_of(run));
  }
}

bool filch_detail_confirm_demand(void) {
  const filch_member *const self = filch_parallel_member();
  if (self == NULL) return false;
  if (filch_is_profiling()) filch_observer.demand();
  return filch_deque_wants_entries(&self->deque);
}

typedef struct joined_call {
  filch_detail_record head;
  filch_function function;
  void *context;
} joined_call;

static const char *run_joined_call(filch_detail_record *record) {
  const joined_call *const call = (const joined_call *)record;
  filch_call_user(call->function, call->context);
  if (filch_is_observed()) filch_observer.name_task((uintptr_t)call->function);
  return NULL;
}

void filch_join(filch_function first, void *first_context, filch_function second, void *second_context) {
  joined_call call = {.function = second, .context = second_context};
  filch_detail_spawn(&call.head, run_joined_call);
  filch_call_user(first, first_context);
  if (filch_detail_sync(&call.head)) filch_call_user(second, second_context);
}
