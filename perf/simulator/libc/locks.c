/* POSIX mutexes, condition variables, read-write locks, spin locks and pthread_once. */
#include <errno.h>
#include <pthread.h>

#include "perf/simulator/libc/guarded_word.h"

/* The value is 0, or one more than the holder's id. The kind lies where glibc's own initialisers put it. */
typedef struct mutex {
  sim_word holder;
  uint32_t depth, unused;
  int kind;
} mutex;
_Static_assert(offsetof(mutex, kind) == offsetof(pthread_mutex_t, __data.__kind), "glibc's layout");

static uint32_t own_mark(void) { return sim_self->id + 1U; }

static int lock(mutex *self, sim_time deadline, sim_site site) {
  sim_word_update(&self->holder, site);
  const int kind = self->kind & (PTHREAD_MUTEX_RECURSIVE | PTHREAD_MUTEX_ERRORCHECK);
  const bool is_mine = self->holder.value == own_mark();
  if (is_mine && kind == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
  while (self->holder.value != 0 && !(is_mine && kind == PTHREAD_MUTEX_RECURSIVE)) {
    if (deadline == 0 || !sim_word_wait(&self->holder, deadline, site)) return ETIMEDOUT;
  }
  self->holder.value = own_mark();
  self->depth++;
  return 0;
}

static int unlock(mutex *self, sim_site site) {
  sim_word_update(&self->holder, site);
  if (self->holder.value != own_mark()) return EPERM;
  if (--self->depth > 0) return 0;
  self->holder.value = 0;
  sim_word_wake(&self->holder, 1, site);
  return 0;
}

static int busy_unless_zero(int error) { return error != 0 ? EBUSY : 0; }

int SIMULATED(pthread_mutex_lock)(mutex *self) { return lock(self, SIM_NEVER, SIM_CALLER); }
int SIMULATED(pthread_mutex_trylock)(mutex *self) { return busy_unless_zero(lock(self, 0, SIM_CALLER)); }
int SIMULATED(pthread_mutex_unlock)(mutex *self) { return unlock(self, SIM_CALLER); }
int SIMULATED(pthread_mutex_destroy)(const mutex *self) { return busy_unless_zero((int)self->holder.value); }

int SIMULATED(pthread_mutex_timedlock)(mutex *self, const struct timespec *deadline) {
  return lock(self, sim_deadline_at(deadline), SIM_CALLER);
}

/* A condition variable's value counts its signals. */
static int await_signal(sim_word *signals, mutex *held, sim_time deadline, sim_site site) {
  sim_word_update(signals, site);
  const uint32_t seen = signals->value;
  signals->waiters++;
  unlock(held, site);
  const bool is_in_time = signals->value != seen || sim_word_wait(signals, deadline, site);
  signals->waiters--;
  lock(held, SIM_NEVER, site);
  return is_in_time ? 0 : ETIMEDOUT;
}

static int signal_waiters(sim_word *signals, int32_t most, sim_site site) {
  sim_word_update(signals, site);
  signals->value++;
  sim_word_wake(signals, most, site);
  return 0;
}

int SIMULATED(pthread_cond_wait)(sim_word *signals, mutex *held) {
  return await_signal(signals, held, SIM_NEVER, SIM_CALLER);
}

int SIMULATED(pthread_cond_timedwait)(sim_word *signals, mutex *held, const struct timespec *deadline) {
  return await_signal(signals, held, sim_deadline_at(deadline), SIM_CALLER);
}

int SIMULATED(pthread_cond_clockwait)(sim_word *signals, mutex *held, clockid_t clock,
                                      const struct timespec *deadline) {
  (void)clock;
  return await_signal(signals, held, sim_deadline_at(deadline), SIM_CALLER);
}

int SIMULATED(pthread_cond_signal)(sim_word *signals) { return signal_waiters(signals, 1, SIM_CALLER); }
int SIMULATED(pthread_cond_broadcast)(sim_word *signals) { return signal_waiters(signals, INT32_MAX, SIM_CALLER); }
int SIMULATED(pthread_cond_destroy)(const sim_word *signals) { return sim_word_await_leavers(signals, SIM_CALLER); }

/* A read-write lock's value counts its readers, or is this. */
#define WRITTEN UINT32_MAX

static int lock_shared(sim_word *holders, bool writes, sim_time deadline, sim_site site) {
  sim_word_update(holders, site);
  while (writes ? holders->value != 0 : holders->value == WRITTEN) {
    if (deadline == 0 || !sim_word_wait(holders, deadline, site)) return EBUSY;
  }
  holders->value = writes ? WRITTEN : holders->value + 1;
  return 0;
}

int SIMULATED(pthread_rwlock_rdlock)(sim_word *holders) { return lock_shared(holders, false, SIM_NEVER, SIM_CALLER); }
int SIMULATED(pthread_rwlock_wrlock)(sim_word *holders) { return lock_shared(holders, true, SIM_NEVER, SIM_CALLER); }
int SIMULATED(pthread_rwlock_tryrdlock)(sim_word *holders) { return lock_shared(holders, false, 0, SIM_CALLER); }
int SIMULATED(pthread_rwlock_trywrlock)(sim_word *holders) { return lock_shared(holders, true, 0, SIM_CALLER); }

int SIMULATED(pthread_rwlock_unlock)(sim_word *holders) {
  sim_word_update(holders, SIM_CALLER);
  holders->value = holders->value == WRITTEN ? 0 : holders->value - 1;
  if (holders->value == 0) sim_word_wake(holders, INT32_MAX, SIM_CALLER);
  return 0;
}

/* glibc's functions that never wait do the work. */
DECLARE_REAL(pthread_spin_trylock);
DECLARE_REAL(pthread_spin_unlock);

int SIMULATED(pthread_spin_trylock)(pthread_spinlock_t *spinlock) {
  sim_cache_atomic_access(spinlock, SIM_LOCKED, SIM_CALLER);
  return REAL(pthread_spin_trylock)(spinlock);
}

int SIMULATED(pthread_spin_lock)(pthread_spinlock_t *spinlock) {
  while (SIMULATED(pthread_spin_trylock)(spinlock) != 0) sim_spend(SIM_PAUSING, COST_PAUSE, SIM_CALLER);
  return 0;
}

int SIMULATED(pthread_spin_unlock)(pthread_spinlock_t *spinlock) {
  sim_cache_atomic_access(spinlock, SIM_STORE, SIM_CALLER);
  return REAL(pthread_spin_unlock)(spinlock);
}

int SIMULATED(pthread_once)(pthread_once_t *state, void (*function)(void)) {
  enum { UNSTARTED = PTHREAD_ONCE_INIT, RUNNING, DONE };
  sim_cache_atomic_access(state, SIM_LOAD, SIM_CALLER);
  if (*state == UNSTARTED) {
    *state = RUNNING;
    function();
    sim_catch_up();
    *state = DONE;
    sim_wake_sleepers(state, INT32_MAX);
  }
  if (*state == RUNNING) sim_catch_up();
  if (*state == RUNNING) sim_sleep_until(state, SIM_NEVER, SIM_CALLER);
  return 0;
}
