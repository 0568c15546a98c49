/* A program's own threads, locks, clocks and descriptors behave as they really do, under any schedule. */
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <threads.h>
#include <unistd.h>

#include "perf/simulator/sim.h"
#include "tests/support/check.h"

enum { THREADS = 6, TURNS = 5 };

static _Thread_local int fresh = 7;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t shared_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_barrier_t barrier;
static pthread_key_t key;
static sem_t ended;
static int turn, total, set_ups;

static void set_up(void) {
  sim_work(100000);
  set_ups++;
}

static void note_end(void *value) { CHECK(value == &fresh && sem_post(&ended) == 0); }

static void take_turn(int number) {
  pthread_mutex_lock(&mutex);
  while (turn % THREADS != number) pthread_cond_wait(&turn_changed, &mutex);
  turn++;
  pthread_cond_broadcast(&turn_changed);
  pthread_mutex_unlock(&mutex);
}

static void add_slowly(void) {
  pthread_rwlock_wrlock(&shared_lock);
  const int before = total;
  sim_sleep(20000);
  total = before + 1;
  pthread_rwlock_unlock(&shared_lock);
}

static void *run(void *argument) {
  const int number = (int)(intptr_t)argument;
  const int rounding = number % 2 ? FE_UPWARD : FE_TOWARDZERO;
  CHECK(fresh == 7 && errno == 0 && pthread_getspecific(key) == NULL && fegetround() == FE_DOWNWARD);
  errno = fresh = 100 + number;
  CHECK(fesetround(rounding) == 0 && pthread_setspecific(key, &fresh) == 0);
  CHECK(pthread_once(&once, set_up) == 0 && set_ups == 1);
  for (int i = 0; i < TURNS; i++) {
    take_turn(number);
    add_slowly();
    pthread_barrier_wait(&barrier);
    CHECK(turn >= THREADS * (i + 1));
  }
  volatile double three = 3;
  CHECK(errno == 100 + number && fresh == errno && fegetround() == rounding);
  CHECK((1 / three > 0x1.5555555555555p-2) == (rounding == FE_UPWARD));
  return argument;
}

static void run_team(void) {
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, run, (void *)i) == 0);
  for (intptr_t i = 0; i < THREADS; i++) {
    void *result = NULL;
    CHECK(sem_wait(&ended) == 0 && pthread_join(threads[i], &result) == 0 && result == (void *)i);
  }
}

static int write_late(void *descriptor) {
  CHECK(thrd_sleep(&(struct timespec){.tv_sec = 2}, NULL) == 0 && write(*(int *)descriptor, "x", 1) == 1);
  return -5;
}

static void check_waits(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  const int64_t start = sim_now();
  CHECK(sem_timedwait(&ended, &deadline) == -1 && errno == ETIMEDOUT);
  int ends[2];
  thrd_t writer;
  char letter = 0;
  int result = 0;
  CHECK(pipe(ends) == 0 && thrd_create(&writer, write_late, &ends[1]) == thrd_success);
  CHECK(read(ends[0], &letter, 1) == 1 && letter == 'x' && thrd_join(writer, &result) == thrd_success && result == -5);
  CHECK(sim_now() - start > 2999000000 && sim_now() - start < 3020000000);
}

int main(void) {
  CHECK(sysconf(_SC_NPROCESSORS_ONLN) == sim_cores());
  CHECK(pthread_key_create(&key, note_end) == 0 && sem_init(&ended, 0, 0) == 0);
  CHECK(pthread_barrier_init(&barrier, NULL, THREADS) == 0 && fesetround(FE_DOWNWARD) == 0);
  run_team();
  run_team(); /* These threads reuse the storage of the first. */
  CHECK(total == 2 * THREADS * TURNS && fresh == 7);
  check_waits();
  return 0;
}
