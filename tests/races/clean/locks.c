/* Locks and atomics. */
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

#include "tests/races/clean/parts.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spinlock;
static mtx_t c11_mutex;
static sem_t semaphore;
static volatile long guarded[7];

void make_locks(void) {
  CHECK(pthread_spin_init(&spinlock, 0) == 0 && mtx_init(&c11_mutex, mtx_plain) == 0 &&
        sem_init(&semaphore, 0, 1) == 0);
}

static void initialise(void) { guarded[5] = 1; }

void use_locks(size_t index) {
  static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static atomic_flag flag = ATOMIC_FLAG_INIT;
  switch (index % 7) {
    case 0:
      pthread_mutex_lock(&mutex), guarded[0]++, pthread_mutex_unlock(&mutex);
      break;
    case 1:
      pthread_spin_lock(&spinlock), guarded[1]++, pthread_spin_unlock(&spinlock);
      break;
    case 2:
      mtx_lock(&c11_mutex), guarded[2]++, mtx_unlock(&c11_mutex);
      break;
    case 3:
      sem_wait(&semaphore), guarded[3]++, sem_post(&semaphore);
      break;
    case 4:
      (index % 2 == 0 ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&rwlock);
      (void)(index % 2 == 0 ? guarded[4]++ : guarded[4]);
      pthread_rwlock_unlock(&rwlock);
      break;
    case 5:
      pthread_once(&once, initialise), (void)guarded[5];
      break;
    default:
      while (atomic_flag_test_and_set(&flag)) {
      }
      guarded[6]++;
      atomic_flag_clear(&flag);
  }
}

void let_last_one_sum(size_t index) {
  static _Atomic size_t done;
  static size_t values[COUNT];
  values[index] = 1;
  atomic_thread_fence(memory_order_release);
  if (atomic_fetch_add_explicit(&done, 1, memory_order_relaxed) < COUNT - 1) return;
  atomic_thread_fence(memory_order_acquire);
  for (size_t i = 0; i < COUNT; i++) CHECK(values[i] == 1);
}

int count_locked(void *unused) {
  (void)unused;
  use_locks(0);
  return 0;
}
FILCH_TASK(int, count_locked, void *);

void spawn_under_lock(void) {
  filch_task(count_locked) task;
  filch_group group;
  filch_group_init(&group);
  guarded[0] = 0;
  pthread_mutex_lock(&mutex);
  filch_spawn(count_locked, &task, NULL);
  filch_group_spawn(&group, count_locked, NULL, 0);
  guarded[0]++;
  pthread_mutex_unlock(&mutex);
  CHECK(filch_sync(count_locked, &task) == 0 && filch_group_wait(&group, NULL) == FILCH_OK && guarded[0] == 3);
}
