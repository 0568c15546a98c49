/* <threads.h>, on the simulated POSIX functions. glibc's own would call the real ones. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <threads.h>

#include "perf/simulator/machine/wrap.h"

static int status_of(int error) {
  if (error == EBUSY) return thrd_busy;
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

/* On x86-64 an int is returned in the low half of a pointer's register. */
int SIMULATED(thrd_create)(thrd_t *thread, void *(*main)(void *argument), void *argument) {
  return status_of(pthread_create(thread, NULL, main, argument));
}

int SIMULATED(thrd_join)(thrd_t thread, int *result) {
  void *returned = NULL;
  const int error = pthread_join(thread, &returned);
  if (result != NULL) *result = (int)(intptr_t)returned;
  return status_of(error);
}

void SIMULATED(thrd_exit)(int result) { pthread_exit((void *)(intptr_t)result); }
int SIMULATED(thrd_detach)(thrd_t thread) { return status_of(pthread_detach(thread)); }
void SIMULATED(thrd_yield)(void) { sched_yield(); }
int SIMULATED(thrd_sleep)(const struct timespec *duration, struct timespec *left) { return nanosleep(duration, left); }

int SIMULATED(mtx_lock)(pthread_mutex_t *mutex) { return status_of(pthread_mutex_lock(mutex)); }
int SIMULATED(mtx_trylock)(pthread_mutex_t *mutex) { return status_of(pthread_mutex_trylock(mutex)); }
int SIMULATED(mtx_unlock)(pthread_mutex_t *mutex) { return status_of(pthread_mutex_unlock(mutex)); }

int SIMULATED(mtx_timedlock)(pthread_mutex_t *mutex, const struct timespec *deadline) {
  return status_of(pthread_mutex_timedlock(mutex, deadline));
}

int SIMULATED(cnd_signal)(pthread_cond_t *condition) { return status_of(pthread_cond_signal(condition)); }
int SIMULATED(cnd_broadcast)(pthread_cond_t *condition) { return status_of(pthread_cond_broadcast(condition)); }
void SIMULATED(cnd_destroy)(pthread_cond_t *condition) { pthread_cond_destroy(condition); }

int SIMULATED(cnd_wait)(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  return status_of(pthread_cond_wait(condition, mutex));
}

int SIMULATED(cnd_timedwait)(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
  return status_of(pthread_cond_timedwait(condition, mutex, deadline));
}

void SIMULATED(call_once)(pthread_once_t *flag, void (*function)(void)) { pthread_once(flag, function); }
int SIMULATED(tss_create)(tss_t *key, tss_dtor_t destructor) { return status_of(pthread_key_create(key, destructor)); }
void SIMULATED(tss_delete)(tss_t key) { pthread_key_delete(key); }
