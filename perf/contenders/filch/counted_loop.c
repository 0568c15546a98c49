/* Small loops with an empty body, for callgrind. The size is the number of calls. */
#include <semaphore.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"

enum { INDICES = 1024 };

static sem_t worker_held;
static sem_t loops_ended;

/* Keeps the second worker away, so that the loop's spawns are all made and none is stolen. */
static void hold_worker(void);
FILCH_VOID_TASK(hold_worker);

static void hold_worker(void) {
  sem_post(&worker_held);
  while (sem_wait(&loops_ended) != 0) continue;
}

static void count_indices(size_t begin, size_t end, void *total) { *(uint64_t *)total += end - begin; }

/* The driver has callgrind count the instructions under this name. */
__attribute__((noinline)) static void counted_call(uint64_t calls, size_t grain) {
  uint64_t total = 0;
  for (uint64_t i = 0; i < calls; i++) filch_parallel_for(0, INDICES, grain, count_indices, &total);
  check_equal("the number of indices", total, calls * INDICES);
}

static double call_alone(const kernel_job *job) {
  if (job->workers != 1) errx(EXIT_FAILURE, "with thieves, the automatic grain follows the clock");
  counted_call(job->size, FILCH_AUTO_GRAIN);
  return (double)job->size;
}

static double call_beside_busy_worker(const kernel_job *job) {
  if (job->workers != 2) errx(EXIT_FAILURE, "this kernel takes two workers");
  sem_init(&worker_held, 0, 0);
  sem_init(&loops_ended, 0, 0);
  filch_task(hold_worker) holder;
  filch_spawn(hold_worker, &holder);
  while (sem_wait(&worker_held) != 0) continue;
  counted_call(job->size, INDICES / 16);
  sem_post(&loops_ended);
  filch_sync(hold_worker, &holder);
  return (double)job->size;
}

REGISTER_KERNELS {
  register_kernel("loop-counted", NULL, call_alone, NULL);
  register_kernel("split-loop-counted", NULL, call_beside_busy_worker, NULL);
}
