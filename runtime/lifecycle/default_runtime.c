#include "runtime/lifecycle/default_runtime.h"

#include <errno.h>

#include "runtime/lifecycle/callers.h"
#include "runtime/lifecycle/environment.h"
#include "runtime/lifecycle/runtime.h"
#include "runtime/lifecycle/worker.h"
#include "runtime/platform/exit.h"
#include "runtime/platform/process.h"
#include "runtime/platform/thread_local.h"
#include "runtime/platform/thread_memory.h"
#include "runtime/scheduler/observer.h"

/* The workers start the other threads, so that the first call returns soon: row first-call. */
enum { THREADS_STARTED_BY_CALLER = 15 };

/* Below every thread's, so that the next caller tries again. */
enum { RANK_OF_NO_THREADS = -1 };

static FILCH_THREAD_LOCAL bool is_thread_ending;

static filch_lock default_lock;
static filch_runtime *default_runtime; /* Under the lock, like the next. */
static bool is_default_settled;        /* It has been started, has failed to start, or has been unloaded. */
static bool has_main_exited;           /* By pthread_exit. Under the lock. */
static int32_t rank_of_workers;        /* Of their scheduling. Under the lock. */
static uint64_t fork_generation;       /* Written only in a new child, which has one thread. */

/* The old runtimes are abandoned as they are: their threads may have been anywhere, and this one may yet return
 * through frames that point into them. */
static void start_afresh_in_child(void) {
  fork_generation++;
  atomic_store_explicit(&default_lock.word, 0, memory_order_relaxed);
  default_runtime = NULL;
  is_default_settled = false;
  has_main_exited = false;
  filch_self.member = filch_self.stands_for = filch_self.stand_in = NULL;
  filch_self_reset_cursor();
  filch_thread_disown_after_fork();
  filch_observer.fork_in_child();
}

void filch_never_join_default_runtime(void) { is_thread_ending = true; }

static void leave_default_runtime(void) {
  filch_member *const self = filch_self.member;
  FILCH_DETAIL_IF_CHECKED(filch_observer.check_thread_end());
  is_thread_ending = true;
  if (self == NULL) return;
  filch_self_switch(NULL, 0);
  filch_caller_dismiss(self);
}

/* Once the main thread has gone, a process ends with its last thread, which must not be an idle worker of ours. */
static void on_thread_exit(void) {
  leave_default_runtime();
  filch_observer.thread_exit();
  filch_thread_memory_free();
  filch_lock_acquire(&default_lock);
  has_main_exited |= filch_process_is_main_thread();
  filch_runtime *const runtime = default_runtime;
  const bool is_abandoned = has_main_exited && runtime != NULL && !filch_has_callers(runtime);
  if (is_abandoned) {
    default_runtime = NULL;
    is_default_settled = false;
  }
  filch_lock_release(&default_lock);
  if (is_abandoned) filch_runtime_close(runtime);
}

bool filch_watch_process(void) {
  static const filch_process_hooks hooks = {.after_fork_in_child = start_afresh_in_child,
                                            .thread_exit = on_thread_exit};
  return filch_process_install_hooks(&hooks);
}

/* The main thread may leave without ever having used the library. */
__attribute__((constructor)) static void watch_main_thread(void) {
  if (filch_process_is_main_thread() && filch_watch_process()) (void)filch_process_watch_thread();
}

uint64_t filch_fork_generation(void) { return fork_generation; }

/* Under the lock. It is tried once, so that a starved process does not pay for a new attempt at each spawn. */
static void start_default_runtime(filch_scheduling *scheduling) {
  is_default_settled = true;
  const filch_runtime_config config = filch_config_from_environment();
  if (filch_runtime_assemble(&config, FILCH_DEFAULT_RUNTIME, &default_runtime) == FILCH_OK)
    (void)filch_runtime_start(default_runtime, THREADS_STARTED_BY_CALLER, scheduling);
}

/* Under the lock. Workers should have the scheduling of the process. A background caller may be unable to give them
 * that, and then the first caller that can do better replaces them. */
static void provide_workers(void) {
  if (is_default_settled && (default_runtime == NULL || default_runtime->worker_count == 1)) return;
  const filch_scheduling own = filch_scheduling_of_this_thread();
  const int32_t own_rank = filch_scheduling_rank(own);
  if (is_default_settled && own_rank <= rank_of_workers) return;
  filch_scheduling scheduling = filch_scheduling_of_process(own);
  filch_scheduling *const change = filch_scheduling_equals(scheduling, own) ? NULL : &scheduling;
  if (!is_default_settled) {
    start_default_runtime(change);
    rank_of_workers = filch_scheduling_rank(scheduling);
  } else if (filch_scheduling_rank(scheduling) > rank_of_workers) {
    const bool has_threads = filch_runtime_replace_threads(default_runtime, change);
    rank_of_workers = has_threads ? filch_scheduling_rank(scheduling) : RANK_OF_NO_THREADS;
  }
}

filch_member *filch_join_default_runtime(void) {
  const int saved_errno = errno;
  const bool was_working = filch_pause_work();
  filch_member *caller = NULL;
  if (!is_thread_ending && filch_watch_process()) {
    filch_exit_watch();
    filch_lock_acquire(&default_lock);
    provide_workers();
    if (default_runtime != NULL && filch_process_watch_thread()) (void)filch_caller_admit(default_runtime, &caller);
    filch_lock_release(&default_lock);
  }
  if (caller != NULL) filch_self_switch(caller, filch_self.serial_depth);
  filch_resume_work(was_working);
  errno = saved_errno;
  return caller;
}

const filch_runtime *filch_current_runtime(void) {
  const filch_member *const self = filch_current_member();
  if (self != NULL) return self->runtime;
  filch_lock_acquire(&default_lock);
  const filch_runtime *const runtime = default_runtime;
  filch_lock_release(&default_lock);
  return runtime;
}

/* Runs at dlclose, where no thread may be left in this code, and at exit, where a task may be blocked for ever or may
 * be the very caller of exit. So it joins the workers that are idle, and frees only what nobody else can reach. Threads
 * that go on using the library after this do their own work. */
__attribute__((destructor(101))) static void unload(void) {
  FILCH_DETAIL_IF_CHECKED(filch_observer.check_thread_end());
  if (filch_exit_must_spare_threads()) {
    if (!filch_lock_try_to_acquire(&default_lock)) return;
    if (default_runtime != NULL) filch_workers_leave_held_cores(default_runtime);
    filch_lock_release(&default_lock);
    return;
  }
  filch_lock_acquire(&default_lock);
  filch_runtime *const runtime = default_runtime;
  default_runtime = NULL;
  is_default_settled = true;
  filch_process_unwatch_threads();
  filch_lock_release(&default_lock);
  filch_thread_memory_free();
  if (runtime == NULL) return;

  filch_workers_stop(runtime);
  if (!filch_workers_join(runtime, true)) return;
  if (filch_self.member != NULL && filch_self.member->runtime == runtime) leave_default_runtime();
  if (!filch_has_callers(runtime)) filch_runtime_free(runtime);
}
