/* The CPU time that the process uses while a joiner's stolen child sleeps. The size is the sleep in ms. */
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { STEAL_DEADLINE_S = 5 };

static sem_t child_started;
static uint64_t sleep_ns;

static pthread_t child(uint64_t ns);
TASK(pthread_t, child, uint64_t);

static pthread_t child(uint64_t ns) {
  sem_post(&child_started);
  sleep_for(ns);
  return pthread_self();
}

static void wait_for_steal(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += STEAL_DEADLINE_S;
  if (sem_timedwait(&child_started, &deadline) != 0) err(EXIT_FAILURE, "no thread took the child");
}

static void joiner(void *cpu_ns) {
  TASK_SCOPE();
  TASK_RECORD(child) record;
  SPAWN(child, &record, sleep_ns);
  wait_for_steal();
  const uint64_t start = process_cpu_ns();
  WAIT_FOR_SCOPE();
  const pthread_t thief = SYNC(child, &record);
  *(uint64_t *)cpu_ns = process_cpu_ns() - start;
  if (pthread_equal(thief, pthread_self())) errx(EXIT_FAILURE, "the child ran on its parent's thread");
}

static void prepare(const kernel_job *job) {
  sem_init(&child_started, 0, 0);
  sleep_ns = job->size * NS_PER_MS;
}

static double cpu_ms(const kernel_job *job) {
  (void)job;
  uint64_t cpu_ns = 0;
  run_tasks(joiner, &cpu_ns);
  return to_ms((double)cpu_ns);
}

REGISTER_KERNELS { register_kernel("blocked-child", prepare, cpu_ms, NULL); }
