#include "runtime/platform/thread.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/platform/cpu.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/handshake.h"
#include "runtime/platform/host.h"
#include "runtime/platform/lock.h"
#include "runtime/platform/machine.h"
#include "runtime/platform/stack.h"
#include "runtime/platform/starter.h"
#include "runtime/platform/thread_load.h"
#include "runtime/platform/thread_memory.h"

enum { ORDINARY_STACK_SIZE = 8 << 20 };

typedef enum duty { ACTIVE, STANDING_BY, REPLACED } duty;

struct filch_thread {
  filch_host host; /* First, so that filch_host_of_thread leads to the whole. */
  filch_thread_request request;
  filch_stack stack;
  pthread_t handle;
  _Atomic uint32_t id; /* The kernel's. It is 0 until the thread first runs. */
  _Atomic uint32_t duty;
  filch_thread *replaced; /* The thread that stood by for this one. They are joined together. */

  filch_lock lock; /* Guards the binding and the fields below. */
  uint32_t seat;
  /* False while it has its host's masks; and once it ends, when its handle would bind the calling thread instead. */
  bool follows_seat;
  filch_witness witness;
};

static filch_thread *this_thread(void) { return (filch_thread *)filch_host_of_thread; }

/* All but faults, which kill outright when blocked, and the profiler's tick. */
static void get_asynchronous_signals(sigset_t *signals) {
  static const int spared[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP, SIGPROF};
  sigfillset(signals);
  for (size_t i = 0; i < sizeof spared / sizeof *spared; i++) sigdelset(signals, spared[i]);
}

/* ---- Binding. Each of these needs the thread's lock. ----
 *
 * Workers start workers, and a page of their stacks stays resident once it is touched. So the functions that hold a
 * mask are not inlined, and no more than two masks are on the stack at once. */

/* False if the process has none of these CPUs, or the kernel refuses. */
__attribute__((noinline)) static bool bind_within(const filch_thread *thread, hwloc_const_bitmap_t wanted,
                                                  const filch_affinity *process_cpus) {
  filch_affinity cpus;
  filch_affinity_from_bitmap(&cpus, wanted);
  filch_affinity_intersect(&cpus, process_cpus);
  return filch_affinity_replace(thread->witness.cpus, &cpus, thread->handle);
}

/* A thread that cannot be pinned floats, rather than keep a pin that it had or inherited. */
static void bind_thread(filch_thread *thread, const filch_affinity *process_cpus) {
  const filch_placement *placement = thread->request.placement;
  const filch_machine *machine = placement->machine;
  thread->witness.cpus = filch_affinity_read_digest(thread->handle);
  const bool is_pinned = placement->is_pinned && thread->seat != FILCH_NO_SEAT &&
                         hwloc_topology_is_thissystem(machine->topology) &&
                         bind_within(thread, machine->seat_cpus[thread->seat], process_cpus);
  if (!is_pinned && !(machine->has_list && bind_within(thread, machine->usable, process_cpus))) {
    (void)filch_affinity_replace(thread->witness.cpus, process_cpus, thread->handle);
  }
  thread->witness.thread = thread->handle;
  atomic_store_explicit(&thread->witness.is_pulled_over, false, memory_order_relaxed);
  thread->witness.cpus = filch_affinity_read_digest(thread->handle);
  filch_process_mask_offer_witness(thread->host.process_mask, &thread->witness);
}

__attribute__((noinline)) static void follow_seat(filch_thread *thread) {
  filch_affinity process_cpus;
  filch_process_mask_read(thread->host.process_mask, FILCH_ASSUME_PROCESS_MOVED, &process_cpus);
  bind_thread(thread, &process_cpus);
  thread->follows_seat = true;
}

/* Before the thread's mask changes: a change that it has witnessed would be lost. Gives the CPUs of the process. */
static void hear_and_withdraw(filch_thread *thread, filch_doubt doubt, filch_affinity *process_cpus) {
  filch_process_mask *const mask = thread->host.process_mask;
  filch_process_mask_offer_witness(mask, &thread->witness);
  filch_process_mask_read(mask, doubt, process_cpus);
  filch_process_mask_withdraw_witness(mask, &thread->witness);
}

/* ---- Starting ---- */

static void name_thread(const filch_thread *thread) {
  char name[sizeof "filch-4294967295"];
  (void)snprintf(name, sizeof name, "filch-%" PRIu32, thread->request.number);
  pthread_setname_np(thread->handle, thread->request.name != NULL ? thread->request.name : name);
}

/* Not inlined, or the set would stay on the stack for the thread's life. */
__attribute__((noinline)) static void block_only_asynchronous_signals(void) {
  sigset_t blocked;
  get_asynchronous_signals(&blocked);
  pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}

static void *run_thread(void *argument) {
  filch_thread *thread = argument;
  filch_host_of_thread = &thread->host;
  block_only_asynchronous_signals(); /* The host may have blocked more. */
  const uint32_t id = (uint32_t)gettid();
  atomic_store_explicit(&thread->id, id, memory_order_relaxed);
  if (thread->request.scheduling != NULL) filch_handshake_set(&thread->id, id); /* Only then does the starter wait. */

  /* Whoever starts this thread holds the lock until it is bound and named. */
  filch_lock_acquire(&thread->lock);
  filch_lock_release(&thread->lock);

  if (filch_handshake_await_change(&thread->duty, STANDING_BY) == ACTIVE)
    thread->request.main(thread->request.argument);
  filch_thread_memory_free();
  if (this_thread() == NULL) return NULL;
  filch_lock_acquire(&thread->lock);
  filch_process_mask_withdraw_witness(thread->host.process_mask, &thread->witness);
  thread->follows_seat = false;
  filch_lock_release(&thread->lock);
  return NULL;
}

typedef struct creation {
  filch_thread *thread;
  bool has_succeeded;
} creation;

static void create_with_signals_blocked(void *argument) {
  creation *const attempt = argument;
  filch_thread *const thread = attempt->thread;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  sigset_t blocked;
  sigset_t before;
  get_asynchronous_signals(&blocked);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  thread->host.blocked_signals = filch_host_of_thread != NULL ? filch_host_of_thread->blocked_signals : before;
  attempt->has_succeeded = pthread_attr_setstack(&attributes, thread->stack.lowest, thread->stack.size) == 0 &&
                           pthread_create(&thread->handle, &attributes, run_thread, thread) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
}

/* Sees to it that the thread does not run with the scheduling of whoever happens to need it. */
static bool create(filch_thread *thread) {
  const filch_machine *const machine = thread->request.placement->machine;
  const bool is_started_by_sibling = this_thread() != NULL && this_thread()->request.placement->machine == machine;
  const bool may_stand_by = thread->request.may_stand_by && !is_started_by_sibling;
  const bool would_differ = (machine->starter != NULL || may_stand_by) &&
                            !filch_scheduling_equals(filch_scheduling_of_this_thread(), machine->scheduling);
  creation attempt = {.thread = thread};
  if (would_differ && machine->starter != NULL) {
    filch_starter_call(machine->starter, create_with_signals_blocked, &attempt);
  } else {
    atomic_init(&thread->duty, would_differ ? STANDING_BY : ACTIVE);
    create_with_signals_blocked(&attempt);
  }
  return attempt.has_succeeded;
}

static bool launch(filch_thread *thread) {
  filch_scheduling *const scheduling = thread->request.scheduling;
  filch_lock_acquire(&thread->lock);
  const bool is_created = create(thread);
  if (is_created) {
    follow_seat(thread);
    name_thread(thread);
  }
  if (is_created && scheduling != NULL) {
    const int32_t id = (int32_t)filch_handshake_await_change(&thread->id, 0);
    *scheduling = filch_scheduling_change(id, filch_scheduling_of_this_thread(), *scheduling);
  }
  filch_lock_release(&thread->lock);
  return is_created;
}

static bool map_stack(filch_stack *stack, const filch_thread_request *request) {
  const size_t least = request->least_stack_size;
  return filch_stack_map(stack, request->stack_size) ||
         (least != 0 && least < request->stack_size && filch_stack_map(stack, least));
}

static filch_status start(const filch_thread_request *request, filch_thread **started) {
  filch_thread *thread = calloc(1, sizeof *thread);
  if (thread == NULL) return FILCH_NO_MEMORY;
  thread->host.process_mask = &request->placement->machine->process_mask;
  thread->request = *request;
  thread->seat = request->seat;
  thread->witness.runs_no_user_code = request->runs_no_user_code;
  if (map_stack(&thread->stack, request)) {
    *started = thread; /* Before the launch, so that the thread itself may read it. */
    if (launch(thread)) return FILCH_OK;
    *started = NULL;
    filch_stack_unmap(&thread->stack);
  }
  free(thread);
  return FILCH_NO_THREAD;
}

static size_t stack_limit_between(size_t least, size_t most) {
  const int saved_errno = errno;
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0) limit.rlim_cur = ORDINARY_STACK_SIZE;
  errno = saved_errno;
  if (limit.rlim_cur < least) return least;
  return limit.rlim_cur < most ? (size_t)limit.rlim_cur : most;
}

size_t filch_thread_default_stack_size(void) { return stack_limit_between((size_t)64 << 20, (size_t)1 << 30); }

size_t filch_thread_ordinary_stack_size(void) { return stack_limit_between(FILCH_MIN_STACK_SIZE, ORDINARY_STACK_SIZE); }

filch_status filch_thread_start(const filch_thread_request *request, filch_thread **thread) {
  *thread = NULL;
  const filch_errno_guard guard = filch_errno_guard_begin();
  const filch_status status = start(request, thread);
  filch_errno_guard_end(guard);
  return status;
}

static bool is_standing_by(const filch_thread *thread) {
  return atomic_load_explicit(&thread->duty, memory_order_relaxed) == STANDING_BY;
}

void filch_thread_activate(filch_thread **thread) {
  filch_thread *const stand_by = *thread;
  if (stand_by == NULL || !is_standing_by(stand_by)) return;
  filch_thread_request request = stand_by->request;
  request.may_stand_by = false;
  if (filch_thread_start(&request, thread) == FILCH_OK) {
    (*thread)->replaced = stand_by;
  } else {
    *thread = stand_by;
  }
  filch_handshake_set(&stand_by->duty, *thread == stand_by ? ACTIVE : REPLACED);
}

/* ---- Moving and joining ---- */

/* A caller that has pinned itself on a worker's core is the very reason for a move. */
void filch_thread_move(filch_thread *thread, uint32_t seat) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  filch_lock_acquire(&thread->lock);
  thread->seat = seat;
  if (thread->follows_seat) {
    filch_affinity process_cpus;
    hear_and_withdraw(thread, FILCH_ASSUME_MAIN_THREAD_MOVED, &process_cpus);
    bind_thread(thread, &process_cpus);
  }
  filch_lock_release(&thread->lock);
  filch_errno_guard_end(guard);
}

void filch_thread_pull_over(filch_thread *thread) {
  const int32_t cpu = filch_cpu_current();
  if (cpu < 0 || !filch_lock_try_to_acquire(&thread->lock)) return;
  const filch_errno_guard guard = filch_errno_guard_begin();
  if (thread->follows_seat) {
    filch_affinity here = {0};
    filch_affinity present;
    CPU_SET_S((size_t)cpu, sizeof here.sets, here.sets);
    filch_affinity_read_handle(&present, thread->handle);
    if (filch_affinity_count(&present) != 0 && !filch_affinity_includes(&present, &here)) {
      atomic_store_explicit(&thread->witness.is_pulled_over, true, memory_order_seq_cst); /* Pairs with hear(). */
      (void)filch_affinity_apply(&here, thread->handle);
    }
  }
  filch_errno_guard_end(guard);
  filch_lock_release(&thread->lock);
}

void filch_thread_join(filch_thread *thread) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  if (is_standing_by(thread)) filch_handshake_set(&thread->duty, ACTIVE);
  for (filch_thread *next = NULL; thread != NULL; thread = next) {
    next = thread->replaced;
    /* It fails if a thread joins itself, and then the stack is still in use. */
    if (pthread_join(thread->handle, NULL) != 0) break;
    filch_stack_unmap(&thread->stack);
    free(thread);
  }
  filch_errno_guard_end(guard);
}

void filch_thread_join_predecessor(void) {
  filch_thread *const thread = this_thread();
  if (thread->request.predecessor == NULL) return;
  filch_thread_join(thread->request.predecessor);
  filch_lock_acquire(&thread->lock);
  /* The predecessor may have been a witness. */
  filch_process_mask_offer_witness(thread->host.process_mask, &thread->witness);
  filch_lock_release(&thread->lock);
}

/* ---- Load ---- */

int64_t filch_thread_cpu_ns(const filch_thread *thread) { return filch_read_cpu_ns(thread->handle); }

bool filch_thread_is_runnable(const filch_thread *thread) {
  const uint32_t id = atomic_load_explicit(&thread->id, memory_order_relaxed);
  return id == 0 || filch_read_is_runnable((int32_t)id);
}

/* ---- The host's masks ---- */

static void apply_host_masks(const filch_thread *thread, const filch_affinity *process_cpus) {
  (void)filch_affinity_apply(process_cpus, pthread_self());
  pthread_sigmask(SIG_SETMASK, &thread->host.blocked_signals, NULL);
}

void filch_thread_disown_after_fork(void) {
  filch_thread *const thread = this_thread();
  filch_host_of_thread = NULL;
  if (thread == NULL) return;
  const int saved_errno = errno;
  filch_affinity process_cpus;
  filch_process_mask_read_in_child(thread->host.process_mask, &thread->witness, &process_cpus);
  apply_host_masks(thread, &process_cpus);
  errno = saved_errno;
}

static void return_to_seat(filch_thread *thread, const sigset_t *blocked) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  pthread_sigmask(SIG_SETMASK, blocked, NULL);
  filch_lock_acquire(&thread->lock);
  filch_affinity process_cpus;
  hear_and_withdraw(thread, FILCH_ASSUME_PROCESS_MOVED, &process_cpus);
  bind_thread(thread, &process_cpus);
  thread->follows_seat = true;
  filch_lock_release(&thread->lock);
  filch_errno_guard_end(guard);
}

/* A write that failed on this thread has been told so by its result, and its signal has been pending since. */
static void discard_signals_of_failed_writes(void) {
  sigset_t stale;
  sigemptyset(&stale);
  sigaddset(&stale, SIGPIPE);
  sigaddset(&stale, SIGXFSZ);
  while (sigtimedwait(&stale, NULL, &(struct timespec){0}) > 0) {
  }
}

/* Only the thread itself changes whether it follows its seat, so it may read that without the lock. */
void filch_thread_call_with_host_masks(void (*function)(void *context), void *context) {
  filch_thread *thread = this_thread();
  if (thread == NULL || !thread->follows_seat) {
    function(context);
    return;
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  filch_thread_take_host_masks();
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
  filch_thread *const thread = this_thread();
  const filch_errno_guard guard = filch_errno_guard_begin();
  discard_signals_of_failed_writes();
  filch_affinity process_cpus;
  filch_lock_acquire(&thread->lock);
  thread->follows_seat = false;
  hear_and_withdraw(thread, FILCH_ASSUME_PROCESS_MOVED, &process_cpus);
  filch_lock_release(&thread->lock);
  apply_host_masks(thread, &process_cpus);
  thread->witness.cpus = filch_affinity_read_digest(thread->handle);
  filch_errno_guard_end(guard);
}
