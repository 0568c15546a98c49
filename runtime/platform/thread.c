#include "runtime/platform/thread.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "runtime/platform/errno_guard.h"
#include "runtime/platform/host.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/machine.h"
#include "runtime/platform/stack.h"

struct filch_thread {
  filch_host host; /* First, so that filch_host_of_thread leads to the whole. */
  filch_thread_request request;
  filch_stack stack;
  pthread_t handle;

  filch_lock lock; /* Guards the binding and the fields below. */
  uint32_t seat;
  /* False while it has its host's masks; and once it ends, when its handle would bind the calling thread instead. */
  bool follows_seat;
};

static filch_thread *this_thread(void) { return (filch_thread *)filch_host_of_thread; }

/* All but faults, which kill outright when blocked, and the profiler's tick. */
static void get_asynchronous_signals(sigset_t *signals) {
  static const int spared[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, SIGPROF};
  sigfillset(signals);
  for (size_t i = 0; i < sizeof spared / sizeof *spared; i++) sigdelset(signals, spared[i]);
}

/* Needs the lock. A thread that cannot be pinned floats, rather than keep a pin that it had or inherited. */
static void bind_thread(const filch_thread *thread) {
  const filch_placement *placement = thread->request.placement;
  const filch_machine *machine = placement->machine;
  if (placement->is_pinned && thread->seat != FILCH_NO_SEAT && hwloc_topology_is_thissystem(machine->topology) &&
      hwloc_set_thread_cpubind(machine->topology, thread->handle, machine->seat_cpus[thread->seat], 0) == 0) {
    return;
  }
  pthread_setaffinity_np(thread->handle, sizeof machine->floating_cpus.sets, machine->floating_cpus.sets);
}

static void name_thread(const filch_thread *thread) {
  char name[sizeof "filch-4294967295"];
  (void)snprintf(name, sizeof name, "filch-%" PRIu32, thread->request.number);
  pthread_setname_np(thread->handle, name);
}

/* Returns whether it did before. */
static bool stop_following_seat(filch_thread *thread) {
  filch_lock_acquire(&thread->lock);
  const bool did_follow = thread->follows_seat;
  thread->follows_seat = false;
  filch_lock_release(&thread->lock);
  return did_follow;
}

static void *run_thread(void *argument) {
  filch_thread *thread = argument;
  filch_host_of_thread = &thread->host;
  sigset_t blocked;
  get_asynchronous_signals(&blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, NULL); /* The host may have blocked more. */

  /* The starter holds the lock until this thread is bound and named. */
  filch_lock_acquire(&thread->lock);
  filch_lock_release(&thread->lock);

  thread->request.main(thread->request.argument);
  if (this_thread() != NULL) stop_following_seat(thread);
  return NULL;
}

static bool create_with_signals_blocked(filch_thread *thread, const pthread_attr_t *attributes) {
  sigset_t blocked;
  sigset_t before;
  get_asynchronous_signals(&blocked);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  thread->host.blocked_signals = filch_host_of_thread != NULL ? filch_host_of_thread->blocked_signals : before;
  const bool is_created = pthread_create(&thread->handle, attributes, run_thread, thread) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return is_created;
}

static bool launch(filch_thread *thread) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  filch_lock_acquire(&thread->lock);
  const bool is_created = pthread_attr_setstack(&attributes, thread->stack.lowest, thread->stack.size) == 0 &&
                          create_with_signals_blocked(thread, &attributes);
  if (is_created) {
    bind_thread(thread);
    name_thread(thread);
  }
  filch_lock_release(&thread->lock);
  pthread_attr_destroy(&attributes);
  return is_created;
}

static filch_status start(const filch_thread_request *request, filch_thread **started) {
  filch_thread *thread = calloc(1, sizeof *thread);
  if (thread == NULL) return FILCH_NO_MEMORY;
  thread->host.cpus = &request->placement->machine->process_cpus;
  thread->request = *request;
  thread->seat = request->seat;
  thread->follows_seat = true;
  if (filch_stack_map(&thread->stack, request->stack_size)) {
    *started = thread; /* Before the launch, so that the thread itself may read it. */
    if (launch(thread)) return FILCH_OK;
    *started = NULL;
    filch_stack_unmap(&thread->stack);
  }
  free(thread);
  return FILCH_NO_THREAD;
}

size_t filch_thread_default_stack_size(void) {
  const size_t least = (size_t)64 << 20;
  const size_t most = (size_t)1 << 30;
  const int saved_errno = errno;
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0) limit.rlim_cur = 0;
  errno = saved_errno;
  if (limit.rlim_cur < least) return least;
  return limit.rlim_cur < most ? (size_t)limit.rlim_cur : most;
}

filch_status filch_thread_start(const filch_thread_request *request, filch_thread **thread) {
  *thread = NULL;
  const filch_errno_guard guard = filch_errno_guard_begin();
  const filch_status status = start(request, thread);
  filch_errno_guard_end(guard);
  return status;
}

void filch_thread_move(filch_thread *thread, uint32_t seat) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  filch_lock_acquire(&thread->lock);
  thread->seat = seat;
  if (thread->follows_seat) bind_thread(thread);
  filch_lock_release(&thread->lock);
  filch_errno_guard_end(guard);
}

void filch_thread_join(filch_thread *thread) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  /* It fails if a thread joins itself, and then the stack is still in use. */
  if (pthread_join(thread->handle, NULL) == 0) {
    filch_stack_unmap(&thread->stack);
    free(thread);
  }
  filch_errno_guard_end(guard);
}

void filch_thread_disown_after_fork(void) {
  const filch_host *host = filch_host_of_thread;
  filch_host_of_thread = NULL;
  if (host != NULL) filch_host_apply(host);
}

static void return_to_seat(filch_thread *thread, const sigset_t *blocked) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  pthread_sigmask(SIG_SETMASK, blocked, NULL);
  filch_lock_acquire(&thread->lock);
  thread->follows_seat = true;
  bind_thread(thread);
  filch_lock_release(&thread->lock);
  filch_errno_guard_end(guard);
}

/* A write that failed on this thread has been told so by its result, and its signal has been pending since. */
static void discard_signals_of_failed_writes(void) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  sigset_t stale;
  sigemptyset(&stale);
  sigaddset(&stale, SIGPIPE);
  sigaddset(&stale, SIGXFSZ);
  while (sigtimedwait(&stale, NULL, &(struct timespec){0}) > 0) {
  }
  filch_errno_guard_end(guard);
}

static void apply_host_masks(const filch_thread *thread) {
  discard_signals_of_failed_writes();
  filch_host_apply(&thread->host);
}

void filch_thread_call_with_host_masks(void (*function)(void *context), void *context) {
  filch_thread *thread = this_thread();
  if (thread == NULL || !stop_following_seat(thread)) {
    function(context);
    return;
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  apply_host_masks(thread);
  function(context);
  /* If the function forked, the child keeps the host's masks. */
  if (this_thread() != NULL) return_to_seat(thread, &blocked);
}

bool filch_thread_drop_host_masks(void) {
  filch_thread *const thread = this_thread();
  if (thread == NULL || thread->follows_seat) return false;
  sigset_t blocked;
  get_asynchronous_signals(&blocked);
  return_to_seat(thread, &blocked);
  return true;
}

void filch_thread_take_host_masks(void) {
  (void)stop_following_seat(this_thread());
  apply_host_masks(this_thread());
}
