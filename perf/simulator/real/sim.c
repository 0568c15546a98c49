/* sim.h on the real machine, so that a workload can be timed there too. */
#include "perf/simulator/sim.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000, MOST_THREADS = 1024, CALIBRATION_STEPS = 200000, CALIBRATION_RUNS = 50 };

static double steps_per_ns;
static int cores;

/* Each thread has its own count, since a shared one would be most of a short task's cost. */
static struct { _Alignas(128) _Atomic int64_t ns; } work_done[MOST_THREADS];
static _Atomic uint32_t threads_seen;

static int64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* A chain of multiplications, which takes longer if the thread is interrupted, as real work does. */
static void compute(int64_t steps) {
  static _Thread_local uint64_t carried;
  uint64_t value = carried;
  for (int64_t i = 0; i < steps; i++) __asm__ volatile("imul %0, %0" : "+r"(value));
  carried = value;
}

__attribute__((constructor)) static void calibrate(void) {
  for (uint32_t run = 0; run < CALIBRATION_RUNS; run++) {
    const int64_t start = sim_now();
    compute(CALIBRATION_STEPS);
    const double rate = CALIBRATION_STEPS / (double)(sim_now() - start);
    if (rate > steps_per_ns) steps_per_ns = rate;
  }
  cpu_set_t allowed;
  cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void sim_work(int64_t ns) {
  static _Thread_local _Atomic int64_t *own;
  if (own == NULL)
    own = &work_done[atomic_fetch_add_explicit(&threads_seen, 1, memory_order_relaxed) % MOST_THREADS].ns;
  atomic_store_explicit(own, atomic_load_explicit(own, memory_order_relaxed) + ns, memory_order_relaxed);
  compute((int64_t)((double)ns * steps_per_ns));
}

int64_t sim_work_time(void) {
  int64_t total = 0;
  for (size_t i = 0; i < MOST_THREADS; i++) total += atomic_load_explicit(&work_done[i].ns, memory_order_relaxed);
  return total;
}

void sim_sleep(int64_t ns) { nanosleep(&(struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND}, NULL); }
int64_t sim_now(void) { return read_clock(CLOCK_MONOTONIC); }
int64_t sim_cpu_time(void) { return read_clock(CLOCK_PROCESS_CPUTIME_ID); }
int sim_cores(void) { return cores; }
int sim_current_core(void) { return sched_getcpu(); }

/* A real machine has neither a report nor a spare core. */
void sim_restart_report(void) {}
void sim_move_to_spare_core(void) {}
