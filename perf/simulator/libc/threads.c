/* POSIX threads: their start and end, and their keys. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/sleep.h"

DECLARE_REAL(getrlimit);
DECLARE_REAL(pthread_key_create);
DECLARE_REAL(pthread_key_delete);

/* It also stands for the stack limit, so that the host's does not affect a run. */
enum { LEAST_STACK_SIZE = 8 << 20 };

static struct start {
  void *(*main)(void *argument);
  sigset_t blocked_signals;
} starts[SIM_MAX_THREADS];

/* The values live in each thread's own descriptor, so only the destructors need simulating. */
static void (*destructors[PTHREAD_KEYS_MAX])(void *value);

int SIMULATED(pthread_key_create)(pthread_key_t *key, void (*destructor)(void *value)) {
  const int error = REAL(pthread_key_create)(key, NULL);
  if (error == 0) destructors[*key] = destructor;
  return error;
}

int SIMULATED(pthread_key_delete)(pthread_key_t key) {
  if (key < PTHREAD_KEYS_MAX) destructors[key] = NULL;
  return REAL(pthread_key_delete)(key);
}

__attribute__((noreturn)) void SIMULATED(pthread_exit)(void *result) {
  for (uint32_t round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
      void *const value = destructors[key] != NULL ? pthread_getspecific(key) : NULL;
      if (value == NULL) continue;
      pthread_setspecific(key, NULL);
      destructors[key](value);
    }
  }
  sim_thread_end(result);
}

static void *run_and_exit(void *argument) { SIMULATED(pthread_exit)(starts[sim_self->id].main(argument)); }

int SIMULATED(pthread_create)(pthread_t *handle, const pthread_attr_t *attributes, void *(*main)(void *argument),
                              void *argument) {
  void *stack = NULL;
  size_t size = 0;
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != NULL) {
    pthread_attr_getstack(attributes, &stack, &size);
    pthread_attr_getdetachstate(attributes, &detach_state);
  }
  /* glibc keeps a stack's top, which is null if only the size was set. */
  if ((uintptr_t)stack + size == 0) stack = NULL;
  if (stack == NULL && size < LEAST_STACK_SIZE) size = LEAST_STACK_SIZE;
  sim_thread *const thread = sim_thread_start(run_and_exit, argument, stack, size);
  if (thread == NULL) return EAGAIN;
  starts[thread->id] = (struct start){main, starts[sim_self->id].blocked_signals};
  thread->is_detached = detach_state == PTHREAD_CREATE_DETACHED;
  *handle = thread->thread_pointer;
  return 0;
}

int SIMULATED(pthread_join)(pthread_t handle, void **result) {
  sim_thread *const thread = sim_thread_find(handle);
  if (thread == sim_self) return EDEADLK;
  if (thread->is_detached) return EINVAL;
  sim_catch_up();
  if (thread->state != SIM_THREAD_ENDED) sim_sleep_until(thread, SIM_NEVER, SIM_CALLER);
  if (result != NULL) *result = thread->result;
  thread->state = SIM_THREAD_UNUSED;
  return 0;
}

int SIMULATED(pthread_detach)(pthread_t handle) {
  sim_thread *const thread = sim_thread_find(handle);
  thread->is_detached = true;
  if (thread->state == SIM_THREAD_ENDED) thread->state = SIM_THREAD_UNUSED;
  return 0;
}

int SIMULATED(pthread_getattr_np)(pthread_t handle, pthread_attr_t *attributes) {
  const sim_thread *const thread = sim_thread_find(handle);
  pthread_attr_init(attributes);
  return pthread_attr_setstack(attributes, thread->stack, thread->stack_size);
}

int SIMULATED(getrlimit)(int resource, struct rlimit *limit) {
  const int result = REAL(getrlimit)((__rlimit_resource_t)resource, limit);
  if (resource == RLIMIT_STACK) limit->rlim_cur = LEAST_STACK_SIZE;
  return result;
}

int SIMULATED(pthread_setname_np)(pthread_t handle, const char *name) {
  (void)handle, (void)name;
  return 0;
}

pid_t SIMULATED(gettid)(void) { return getpid() + sim_self->id; }

/* A mask is only remembered. The real thread's must stay open, so that an interrupt ends the run. */
int SIMULATED(pthread_sigmask)(int how, const sigset_t *signals, sigset_t *before) {
  sigset_t *const blocked = &starts[sim_self->id].blocked_signals;
  const sigset_t old = *blocked;
  for (int number = 1; signals != NULL && number < NSIG; number++) {
    if (sigismember(signals, number) == 1) {
      (how == SIG_UNBLOCK ? sigdelset : sigaddset)(blocked, number);
    } else if (how == SIG_SETMASK) {
      sigdelset(blocked, number);
    }
  }
  if (before != NULL) *before = old;
  return 0;
}

pid_t SIMULATED(fork)(void) { sim_fail(SIM_EXIT_UNSUPPORTED, "the program called fork, which is not simulated"); }

int SIMULATED(pthread_cancel)(pthread_t handle) {
  (void)handle;
  sim_fail(SIM_EXIT_UNSUPPORTED, "the program called pthread_cancel, which is not simulated");
}
