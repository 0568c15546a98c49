/* Tiny jobs through a thread pool. The size is the number of jobs. */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/process_status.h"

enum { MOST_WORKERS = 256, MOST_PRODUCERS = 4, POLL_US = 100, IDLE_US = 2000, LARGE_CAPACITY = 4096 };

/* Each worker counts on a line of its own, so that the jobs add no contention to the pool's. */
static struct { alignas(128) _Atomic uint64_t jobs; } tallies[MOST_WORKERS];
static _Atomic uint32_t tallies_taken;

static void count_job(pool_job *job) {
  static _Thread_local _Atomic uint64_t *own;
  (void)job;
  if (own == NULL) own = &tallies[atomic_fetch_add_explicit(&tallies_taken, 1, memory_order_relaxed)].jobs;
  atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + 1, memory_order_relaxed);
}

static uint64_t jobs_counted(void) {
  uint64_t total = 0;
  for (size_t i = 0; i < MOST_WORKERS; i++) total += atomic_load_explicit(&tallies[i].jobs, memory_order_relaxed);
  return total;
}

static void *produce(void *count) {
  static pool_job tiny = {count_job};
  for (uint64_t left = *(const uint64_t *)count; left > 0; left--) pool_submit(&tiny);
  return NULL;
}

static double ns_per_job(const kernel_job *job) {
  if (job->workers > MOST_WORKERS) errx(EXIT_FAILURE, "this kernel takes at most %d workers", MOST_WORKERS);
  const uint64_t producers = *(const uint64_t *)job->variant;
  uint64_t share = (job->size + producers - 1) / producers;
  const uint64_t expected = jobs_counted() + share * producers;
  pthread_t others[MOST_PRODUCERS];
  const uint64_t start = wall_ns();
  for (uint64_t i = 1; i < producers; i++) {
    if (pthread_create(&others[i], NULL, produce, &share) != 0) errx(EXIT_FAILURE, "cannot start a producer");
  }
  produce(&share);
  for (uint64_t i = 1; i < producers; i++) pthread_join(others[i], NULL);
  while (jobs_counted() < expected) sleep_for(POLL_US * NS_PER_US);
  const uint64_t elapsed = wall_ns() - start;
  check_equal("the number of jobs run", jobs_counted(), expected);
  return (double)elapsed / (double)(share * producers);
}

static alignas(128) _Atomic uint64_t shared_count;

static void add_to_shared_count(pool_job *job) {
  (void)job;
  atomic_fetch_add_explicit(&shared_count, 1, memory_order_relaxed);
}

static double ns_per_contended_job(const kernel_job *job) {
  static pool_job tiny = {add_to_shared_count};
  pool_set_capacity(LARGE_CAPACITY);
  atomic_store_explicit(&shared_count, 0, memory_order_relaxed);
  const uint64_t start = wall_ns();
  for (uint64_t i = 0; i < job->size; i++) pool_submit(&tiny);
  while (atomic_load_explicit(&shared_count, memory_order_relaxed) < job->size) sleep_for(POLL_US * NS_PER_US);
  const uint64_t elapsed = wall_ns() - start;
  check_equal("the number of jobs run", shared_count, job->size);
  return (double)elapsed / (double)job->size;
}

/* Unlike getrusage, this does not count what the process held before its exec. */
static double peak_resident_mib(const kernel_job *job) {
  (void)ns_per_job(job);
  return (double)process_status("VmHWM") / 1024;
}

static _Atomic uint64_t started_ns;
static sem_t has_started;

static void note_start(pool_job *job) {
  (void)job;
  atomic_store_explicit(&started_ns, wall_ns(), memory_order_relaxed);
  sem_post(&has_started);
}

static int compare_times(const void *left, const void *right) {
  return (*(const uint64_t *)left > *(const uint64_t *)right) - (*(const uint64_t *)left < *(const uint64_t *)right);
}

/* One job at a time. The variant is the pause before each. */
static double median_us_to_start(const kernel_job *job) {
  static pool_job timed = {note_start};
  const uint64_t pause_ns = *(const uint64_t *)job->variant;
  uint64_t *const delays = checked_calloc(job->size, sizeof *delays);
  sem_init(&has_started, 0, 0);
  for (uint64_t i = 0; i < job->size; i++) {
    if (pause_ns > 0) sleep_for(pause_ns);
    const uint64_t submitted_ns = wall_ns();
    pool_submit(&timed);
    while (sem_wait(&has_started) != 0) continue;
    delays[i] = atomic_load_explicit(&started_ns, memory_order_relaxed) - submitted_ns;
  }
  qsort(delays, job->size, sizeof *delays, compare_times);
  const uint64_t median_ns = delays[job->size / 2];
  free(delays);
  return to_us((double)median_ns);
}

REGISTER_KERNELS {
  static const uint64_t one = 1;
  static const uint64_t four = MOST_PRODUCERS;
  static const uint64_t no_pause = 0;
  static const uint64_t long_pause = IDLE_US * NS_PER_US;
  register_kernel("pool-one-producer", NULL, ns_per_job, &one);
  register_kernel("pool-four-producers", NULL, ns_per_job, &four);
  register_kernel("pool-shared-counter", NULL, ns_per_contended_job, NULL);
  register_kernel("pool-memory", NULL, peak_resident_mib, &one);
  register_kernel("pool-latency-busy", NULL, median_us_to_start, &no_pause);
  register_kernel("pool-latency-idle", NULL, median_us_to_start, &long_pause);
}
