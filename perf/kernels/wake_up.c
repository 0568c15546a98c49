/* The time from a spawn after a pause to the task's start on another thread, while its parent stays busy. The size is
 * the pause in ms. */
#include <pthread.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { STEAL_DEADLINE_S = 5 };

static bool has_started; /* Through the builtins, which C and C++ share. */

static uint64_t note_start(pthread_t spawner);
TASK(uint64_t, note_start, pthread_t);

static uint64_t note_start(pthread_t spawner) {
  const uint64_t now = wall_ns();
  if (pthread_equal(spawner, pthread_self())) errx(EXIT_FAILURE, "the task ran on its parent's thread");
  __atomic_store_n(&has_started, true, __ATOMIC_RELAXED);
  return now;
}

static void parent(void *started_ns) {
  const pthread_t self = pthread_self();
  TASK_SCOPE();
  TASK_RECORD(note_start) record;
  SPAWN(note_start, &record, self);
  const uint64_t deadline = wall_ns() + STEAL_DEADLINE_S * NS_PER_S;
  while (!__atomic_load_n(&has_started, __ATOMIC_RELAXED)) {
    if (wall_ns() > deadline) errx(EXIT_FAILURE, "no thread took the task");
  }
  WAIT_FOR_SCOPE();
  *(uint64_t *)started_ns = SYNC(note_start, &record);
}

static double elapsed_us(const kernel_job *job) {
  __atomic_store_n(&has_started, false, __ATOMIC_RELAXED);
  sleep_for(job->size * NS_PER_MS);
  uint64_t started_ns = 0;
  const uint64_t start = wall_ns();
  run_tasks(parent, &started_ns);
  return to_us((double)(started_ns - start));
}

REGISTER_KERNELS { register_kernel("wake-up", NULL, elapsed_us, NULL); }
