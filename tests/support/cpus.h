/* The CPU masks of threads, where 0 means the calling one. */
#ifndef FILCH_TESTS_SUPPORT_CPUS_H
#define FILCH_TESTS_SUPPORT_CPUS_H

#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

static inline cpu_set_t cpus_of(pid_t thread) {
  cpu_set_t cpus;
  if (sched_getaffinity(thread, sizeof cpus, &cpus) != 0) abort();
  return cpus;
}

static inline size_t count_cpus_of(pid_t thread) {
  const cpu_set_t cpus = cpus_of(thread);
  return (size_t)CPU_COUNT(&cpus);
}

static inline bool has_cpus(pid_t thread, const cpu_set_t *expected) {
  const cpu_set_t cpus = cpus_of(thread);
  return CPU_EQUAL(&cpus, expected);
}

static inline cpu_set_t set_of_cpu(int cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET((size_t)cpu, &cpus);
  return cpus;
}

static inline bool has_only_cpu(pid_t thread, int cpu) {
  const cpu_set_t cpus = set_of_cpu(cpu);
  return has_cpus(thread, &cpus);
}

/* -1 if the calling thread has too few. */
static inline int nth_own_cpu(size_t n) {
  const cpu_set_t cpus = cpus_of(0);
  for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (CPU_ISSET(cpu, &cpus) && n-- == 0) return (int)cpu;
  }
  return -1;
}

static inline void keep_to_cpu(int cpu) {
  const cpu_set_t cpus = set_of_cpu(cpu);
  if (sched_setaffinity(0, sizeof cpus, &cpus) != 0) abort();
}

#endif
