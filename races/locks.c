/* The synchronisation of POSIX and C11 threads. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <threads.h>

#include "races/order.h"

/* Zero is success for all of these functions. */
_Static_assert(thrd_success == 0, "C11's functions must succeed as POSIX's do");

/* ---- Locks ---- */

static int after_lock(const volatile void *lock, int result) {
  if (result != 0 && result != EOWNERDEAD) return result;
  own_timeline()->held_locks++;
  filch_race_acquire(lock);
  return result;
}

static void before_unlock(const volatile void *lock) {
  timeline *const own = own_timeline();
  if (own->held_locks > 0) own->held_locks--;
  filch_race_release(lock);
}

/* Readers release a second key, which only writers acquire. */
static const void *readers_of(const pthread_rwlock_t *lock) { return (const char *)lock + 1; }

static int after_write_lock(const pthread_rwlock_t *lock, int result) {
  if (result == 0) filch_race_acquire(readers_of(lock));
  return after_lock(lock, result);
}

/* A read lock that the list has no room for is unlocked like a write lock. */
static int after_read_lock(const pthread_rwlock_t *lock, int result) {
  timeline *const own = own_timeline();
  if (result == 0 && own->read_lock_count < MOST_READ_LOCKS) own->read_locks[own->read_lock_count++] = lock;
  return after_lock(lock, result);
}

static const void *key_of_unlock(const pthread_rwlock_t *lock) {
  timeline *const own = own_timeline();
  for (uint32_t i = 0; i < own->read_lock_count; i++) {
    if (own->read_locks[i] != lock) continue;
    own->read_locks[i] = own->read_locks[--own->read_lock_count];
    return readers_of(lock);
  }
  return lock;
}

typedef const struct timespec *deadline;

WRAP(int, pthread_mutex_lock, pthread_mutex_t *lock) { return after_lock(lock, REAL(pthread_mutex_lock)(lock)); }

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *lock) { return after_lock(lock, REAL(pthread_mutex_trylock)(lock)); }

WRAP(int, pthread_mutex_timedlock, pthread_mutex_t *lock, deadline until) {
  return after_lock(lock, REAL(pthread_mutex_timedlock)(lock, until));
}

WRAP(int, pthread_mutex_clocklock, pthread_mutex_t *lock, clockid_t clock, deadline until) {
  return after_lock(lock, REAL(pthread_mutex_clocklock)(lock, clock, until));
}

WRAP(int, pthread_mutex_unlock, pthread_mutex_t *lock) {
  before_unlock(lock);
  return REAL(pthread_mutex_unlock)(lock);
}

WRAP(int, pthread_spin_lock, pthread_spinlock_t *lock) { return after_lock(lock, REAL(pthread_spin_lock)(lock)); }

WRAP(int, pthread_spin_trylock, pthread_spinlock_t *lock) { return after_lock(lock, REAL(pthread_spin_trylock)(lock)); }

WRAP(int, pthread_spin_unlock, pthread_spinlock_t *lock) {
  before_unlock(lock);
  return REAL(pthread_spin_unlock)(lock);
}

WRAP(int, mtx_lock, mtx_t *lock) { return after_lock(lock, REAL(mtx_lock)(lock)); }

WRAP(int, mtx_trylock, mtx_t *lock) { return after_lock(lock, REAL(mtx_trylock)(lock)); }

WRAP(int, mtx_timedlock, mtx_t *lock, deadline until) { return after_lock(lock, REAL(mtx_timedlock)(lock, until)); }

WRAP(int, mtx_unlock, mtx_t *lock) {
  before_unlock(lock);
  return REAL(mtx_unlock)(lock);
}

WRAP(int, pthread_rwlock_rdlock, pthread_rwlock_t *lock) {
  return after_read_lock(lock, REAL(pthread_rwlock_rdlock)(lock));
}

WRAP(int, pthread_rwlock_tryrdlock, pthread_rwlock_t *lock) {
  return after_read_lock(lock, REAL(pthread_rwlock_tryrdlock)(lock));
}

WRAP(int, pthread_rwlock_timedrdlock, pthread_rwlock_t *lock, deadline until) {
  return after_read_lock(lock, REAL(pthread_rwlock_timedrdlock)(lock, until));
}

WRAP(int, pthread_rwlock_clockrdlock, pthread_rwlock_t *lock, clockid_t clock, deadline until) {
  return after_read_lock(lock, REAL(pthread_rwlock_clockrdlock)(lock, clock, until));
}

WRAP(int, pthread_rwlock_wrlock, pthread_rwlock_t *lock) {
  return after_write_lock(lock, REAL(pthread_rwlock_wrlock)(lock));
}

WRAP(int, pthread_rwlock_trywrlock, pthread_rwlock_t *lock) {
  return after_write_lock(lock, REAL(pthread_rwlock_trywrlock)(lock));
}

WRAP(int, pthread_rwlock_timedwrlock, pthread_rwlock_t *lock, deadline until) {
  return after_write_lock(lock, REAL(pthread_rwlock_timedwrlock)(lock, until));
}

WRAP(int, pthread_rwlock_clockwrlock, pthread_rwlock_t *lock, clockid_t clock, deadline until) {
  return after_write_lock(lock, REAL(pthread_rwlock_clockwrlock)(lock, clock, until));
}

WRAP(int, pthread_rwlock_unlock, pthread_rwlock_t *lock) {
  before_unlock(key_of_unlock(lock));
  return REAL(pthread_rwlock_unlock)(lock);
}

WRAP(void, flockfile, FILE *stream) {
  REAL(flockfile)(stream);
  (void)after_lock(stream, 0);
}

WRAP(int, ftrylockfile, FILE *stream) { return after_lock(stream, REAL(ftrylockfile)(stream)); }

WRAP(void, funlockfile, FILE *stream) {
  before_unlock(stream);
  REAL(funlockfile)(stream);
}

/* ---- Waits ---- */

static int after_wait(const void *key, int result) {
  filch_race_acquire(key);
  return result;
}

WRAP(int, pthread_cond_wait, pthread_cond_t *condition, pthread_mutex_t *lock) {
  filch_race_release(lock);
  return after_wait(lock, REAL(pthread_cond_wait)(condition, lock));
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *lock, deadline until) {
  filch_race_release(lock);
  return after_wait(lock, REAL(pthread_cond_timedwait)(condition, lock, until));
}

WRAP(int, pthread_cond_clockwait, pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock, deadline until) {
  filch_race_release(lock);
  return after_wait(lock, REAL(pthread_cond_clockwait)(condition, lock, clock, until));
}

WRAP(int, cnd_wait, cnd_t *condition, mtx_t *lock) {
  filch_race_release(lock);
  return after_wait(lock, REAL(cnd_wait)(condition, lock));
}

WRAP(int, cnd_timedwait, cnd_t *condition, mtx_t *lock, deadline until) {
  filch_race_release(lock);
  return after_wait(lock, REAL(cnd_timedwait)(condition, lock, until));
}

WRAP(int, pthread_barrier_wait, pthread_barrier_t *barrier) {
  filch_race_release(barrier);
  return after_wait(barrier, REAL(pthread_barrier_wait)(barrier));
}

WRAP(int, sem_wait, sem_t *semaphore) { return after_wait(semaphore, REAL(sem_wait)(semaphore)); }

WRAP(int, sem_trywait, sem_t *semaphore) { return after_wait(semaphore, REAL(sem_trywait)(semaphore)); }

WRAP(int, sem_timedwait, sem_t *semaphore, deadline until) {
  return after_wait(semaphore, REAL(sem_timedwait)(semaphore, until));
}

WRAP(int, sem_clockwait, sem_t *semaphore, clockid_t clock, deadline until) {
  return after_wait(semaphore, REAL(sem_clockwait)(semaphore, clock, until));
}

WRAP(int, sem_post, sem_t *semaphore) {
  filch_race_release(semaphore);
  return REAL(sem_post)(semaphore);
}

/* ---- Once ---- */

typedef struct once_call {
  const void *key;
  void (*function)(void);
} once_call;

/* The function takes no argument. It is called before the thread can do anything else. */
static _Thread_local once_call next_once;

static void call_and_release(void) {
  const once_call call = next_once;
  call.function();
  filch_race_release(call.key);
}

WRAP(int, pthread_once, pthread_once_t *once, void (*function)(void)) {
  next_once = (once_call){once, function};
  return after_wait(once, REAL(pthread_once)(once, call_and_release));
}

WRAP(void, call_once, once_flag *once, void (*function)(void)) {
  next_once = (once_call){once, function};
  REAL(call_once)(once, call_and_release);
  filch_race_acquire(once);
}

/* ---- Threads ---- */

static void before_start(void) {
  if (own_checker() != NULL) filch_race_publish(own_checker());
}

static int after_join(int result) {
  filch_race_acquire_foreign(own_checker());
  return result;
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument) {
  before_start();
  return REAL(pthread_create)(thread, attributes, start, argument);
}

WRAP(int, thrd_create, thrd_t *thread, thrd_start_t start, void *argument) {
  before_start();
  return REAL(thrd_create)(thread, start, argument);
}

WRAP(int, pthread_join, pthread_t thread, void **result) { return after_join(REAL(pthread_join)(thread, result)); }

WRAP(int, thrd_join, thrd_t thread, int *result) { return after_join(REAL(thrd_join)(thread, result)); }

static void *as_thread_memory(void *value) {
  if (own_checker() != NULL && value != NULL) own_checker()->branch->uses_thread_memory = true;
  return value;
}

WRAP(void *, pthread_getspecific, pthread_key_t key) { return as_thread_memory(REAL(pthread_getspecific)(key)); }

WRAP(void *, tss_get, tss_t key) { return as_thread_memory(REAL(tss_get)(key)); }
