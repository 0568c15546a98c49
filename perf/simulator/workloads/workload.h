/* A workload is a round of parallel work, which main.c repeats and times. */
#ifndef FILCH_SIMULATOR_WORKLOAD_H
#define FILCH_SIMULATOR_WORKLOAD_H

#include <err.h>
#include <filch/filch.h>
#include <stdlib.h>

#include "perf/simulator/sim.h"

/* Each is set by NAME=VALUE on the command line. Times are in nanoseconds. */
typedef struct parameters {
  _Alignas(128) int64_t ns; /* The work of a task or an item; in a loop, that of a core. */
  int64_t count;            /* Tasks or indices for each core; or in all, for the workloads that say so. */
  int64_t size_for;         /* How many cores the work is sized for. Default: those of the machine. */
  int64_t rounds, warm_up;  /* How many rounds are timed, and how many come before those. */
  int64_t gap, rest;        /* Serial work after each round, and sleep before it. */
  int64_t grain, fenced;
  int64_t workers;  /* Default: one for each core. */
  int64_t departed; /* This many other threads are in the runtime at once, and leave before the rounds. */
  int64_t places;   /* Makes a pool elastic, up to this many threads. */
  int64_t shared;   /* If 1, a pool's submitter has no core of its own. */
} parameters;

extern parameters given;

typedef enum setting { IN_A_RUNTIME, BESIDE_A_POOL, ON_ITS_OWN } setting;

typedef struct workload {
  const char *name;
  setting setting;
  double (*round)(void); /* Returns the ideal time. */
  void (*prepare)(void); /* May be null. */
} workload;

/* Each list ends with a null name. */
extern const workload task_workloads[], group_workloads[], dependency_workloads[], loop_workloads[],
    algorithm_workloads[], pool_workloads[], reference_workloads[], typed_workloads[];

/* Made before a workload that runs beside it. */
extern filch_pool *workload_pool;

static inline size_t total_count(void) { return (size_t)(given.count * given.size_for); }

/* The bound that a greedy scheduler meets. */
static inline double ideal_time(double work, double span) { return work / sim_cores() + span; }

/* For as many independent tasks as total_count(). */
static inline double ideal_time_of_tasks(void) {
  return ideal_time((double)total_count() * (double)given.ns, (double)given.ns);
}

/* Ends the program if a workload's result is wrong. */
static inline void require(bool condition, const char *what) {
  if (!condition) errx(EXIT_FAILURE, "failed: %s", what);
}

#endif
