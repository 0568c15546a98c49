/* Profiles tasks in a program that was not built for it. A record has no room to spare, so a spawn is marked: its `run`
 * is replaced with a measuring wrapper, and its `end` encodes the address of a task_profile on the heap. */
#include "runtime/observe/marked_task.h"

#include <stdlib.h>

#include "runtime/platform/thread_local.h"

typedef struct task_profile {
  filch_detail_runner run;
  filch_branch branch; /* Until the task has run, `end` is where it starts. */
} task_profile;

static FILCH_THREAD_LOCAL uintptr_t function_of_last_task;

/* A negative `end` shows that a record is marked. The address is halved so that negating it always gives one. */
static int64_t mark_of(const task_profile *task) { return -(int64_t)((uintptr_t)task / 2); }
static task_profile *profile_of(const filch_detail_record *record) {
  return (task_profile *)((uintptr_t)-record->end * 2);
}

void filch_observe_name_task(uintptr_t function) { function_of_last_task = function; }

filch_site_key filch_site_of_task(const char *name) {
  return (filch_site_key){.kind = FILCH_SITE_TASK, .name = name, .function = name == NULL ? function_of_last_task : 0};
}

static const char *run_marked_task(filch_detail_record *record) {
  task_profile *const task = profile_of(record);
  filch_frame frame;
  filch_frame_begin(&frame, task->branch.end);
  const char *const name = task->run(record);
  task->branch = filch_frame_end(&frame, filch_site_of_task(name));
  return name;
}

void filch_observe_spawn(filch_detail_record *record) {
  task_profile *const task = malloc(sizeof *task);
  if (task == NULL) return;
  *task = (task_profile){.run = atomic_load_explicit(&record->run, memory_order_relaxed),
                         .branch.end = filch_strand_spawn()};
  atomic_store_explicit(&record->run, run_marked_task, memory_order_relaxed);
  record->end = mark_of(task);
} /* NOLINT(clang-analyzer-unix.Malloc): the mark holds the address. */

void filch_observe_sync(filch_detail_record *record) {
  task_profile *const task = profile_of(record);
  filch_strand_sync(task->branch);
  record->end = FILCH_DETAIL_RAN_EARLY;
  free(task);
}
