#include "examples/clients/rank_cpus.h"

#include <filch/filch.h>
#include <glob.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"

typedef struct rank_report {
  cpu_set_t given;
  size_t workers, pinned_threads;
  char host[MPI_MAX_PROCESSOR_NAME];
} rank_report;

cpu_set_t cpus_of_thread(pid_t thread) {
  cpu_set_t cpus;
  if (sched_getaffinity(thread, sizeof cpus, &cpus) != 0) fail_errno("cannot read a thread's CPU mask");
  return cpus;
}

static cpu_set_t intersection(const cpu_set_t *left, const cpu_set_t *right) {
  cpu_set_t both;
  CPU_AND(&both, left, right);
  return both;
}

/* Asks the kernel, and not filch. */
static size_t count_pinned_threads(const cpu_set_t *given) {
  glob_t tasks;
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): only for patterns with a tilde. */
  if (glob("/proc/self/task/*", 0, NULL, &tasks) != 0) fail("cannot list the threads in /proc");
  size_t pinned = 0;
  for (size_t i = 0; i < tasks.gl_pathc; i++) {
    const cpu_set_t own = cpus_of_thread((pid_t)strtol(strrchr(tasks.gl_pathv[i], '/') + 1, NULL, 10));
    const cpu_set_t inside = intersection(&own, given);
    if (!CPU_EQUAL(&inside, &own)) fail("%s may run outside its rank's CPUs", tasks.gl_pathv[i]);
    if (!CPU_EQUAL(&own, given)) pinned++;
  }
  globfree(&tasks);
  return pinned;
}

static bool shares_cpus(const rank_report *reports, int ranks, int rank) {
  for (int other = 0; other < ranks; other++) {
    const cpu_set_t both = intersection(&reports[rank].given, &reports[other].given);
    if (other != rank && strcmp(reports[rank].host, reports[other].host) == 0 && CPU_COUNT(&both) > 0) return true;
  }
  return false;
}

static void print_rank(const rank_report *reports, int ranks, int rank) {
  const rank_report *const own = &reports[rank];
  printf("rank %d: workers %zu, pinned threads %zu, CPUs", rank, own->workers, own->pinned_threads);
  for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (CPU_ISSET(cpu, &own->given)) printf(" %zu", cpu);
  }
  if (shares_cpus(reports, ranks, rank)) {
    printf(own->pinned_threads > 0 ? " (shared with another rank: set FILCH_PIN=off)" : " (shared)");
  }
  putchar('\n');
}

void report_rank_cpus(const cpu_set_t *given) {
  rank_report own = {.given = *given, .workers = filch_worker_count(), .pinned_threads = count_pinned_threads(given)};
  int rank = 0;
  int ranks = 0;
  int host_length = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Get_processor_name(own.host, &host_length);
  rank_report *const reports = resize_array(NULL, (size_t)ranks, sizeof own);
  MPI_Gather(&own, sizeof own, MPI_BYTE, reports, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
  for (int each = 0; rank == 0 && each < ranks; each++) print_rank(reports, ranks, each);
  free(reports);
}
