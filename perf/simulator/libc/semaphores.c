/* POSIX semaphores and barriers. */
#include <errno.h>
#include <pthread.h>

#include "perf/simulator/libc/guarded_word.h"

int SIMULATED(sem_init)(sim_word *count, int is_shared, unsigned value) {
  (void)is_shared;
  *count = (sim_word){.value = value};
  return 0;
}

int SIMULATED(sem_post)(sim_word *count) {
  sim_word_update(count, SIM_CALLER);
  count->value++;
  sim_word_wake(count, 1, SIM_CALLER);
  return 0;
}

static int take(sim_word *count, sim_time deadline, int error_when_late, sim_site site) {
  sim_word_update(count, site);
  while (count->value == 0) {
    if (deadline != 0 && sim_word_wait(count, deadline, site)) continue;
    errno = error_when_late;
    return -1;
  }
  count->value--;
  return 0;
}

int SIMULATED(sem_wait)(sim_word *count) { return take(count, SIM_NEVER, 0, SIM_CALLER); }
int SIMULATED(sem_trywait)(sim_word *count) { return take(count, 0, EAGAIN, SIM_CALLER); }

int SIMULATED(sem_timedwait)(sim_word *count, const struct timespec *deadline) {
  return take(count, sim_deadline_at(deadline), ETIMEDOUT, SIM_CALLER);
}

int SIMULATED(sem_clockwait)(sim_word *count, clockid_t clock, const struct timespec *deadline) {
  (void)clock;
  return take(count, sim_deadline_at(deadline), ETIMEDOUT, SIM_CALLER);
}

int SIMULATED(sem_getvalue)(const sim_word *count, int *value) {
  sim_cache_atomic_access(count, SIM_LOAD, SIM_CALLER);
  *value = (int)count->value;
  return 0;
}

typedef struct barrier {
  sim_word round;
  uint32_t arrived, expected;
} barrier;

int SIMULATED(pthread_barrier_init)(barrier *self, const pthread_barrierattr_t *attributes, unsigned count) {
  (void)attributes;
  *self = (barrier){.expected = count};
  return count > 0 ? 0 : EINVAL;
}

int SIMULATED(pthread_barrier_wait)(barrier *self) {
  sim_word_update(&self->round, SIM_CALLER);
  const uint32_t round = self->round.value;
  if (++self->arrived < self->expected) {
    while (self->round.value == round) sim_word_wait(&self->round, SIM_NEVER, SIM_CALLER);
    return 0;
  }
  self->arrived = 0;
  self->round.value++;
  sim_word_wake(&self->round, INT32_MAX, SIM_CALLER);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

int SIMULATED(pthread_barrier_destroy)(const barrier *self) { return sim_word_await_leavers(&self->round, SIM_CALLER); }
