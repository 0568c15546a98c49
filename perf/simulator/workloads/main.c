/* workloads NAME [PARAMETER=VALUE...] times a workload, and prints its figures as NAME=VALUE. */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "perf/common/number.h"
#include "perf/simulator/workloads/locality.h"
#include "perf/simulator/workloads/workload.h"

/* Long enough for every new thread to start and fall asleep. */
enum { SETTLING_NS = 20000000 };

parameters given = {.ns = 1000, .count = 1000, .rounds = 1};
filch_pool *workload_pool;

static void set_parameter(const char *assignment) {
  static const struct {
    const char *prefix;
    int64_t *value, least;
  } known[] = {{"ns=", &given.ns, 1},           {"count=", &given.count, 1},     {"size_for=", &given.size_for, 1},
               {"rounds=", &given.rounds, 1},   {"warm_up=", &given.warm_up, 0}, {"gap=", &given.gap, 0},
               {"rest=", &given.rest, 0},       {"grain=", &given.grain, 0},     {"fenced=", &given.fenced, 0},
               {"workers=", &given.workers, 1}, {"places=", &given.places, 0},   {"departed=", &given.departed, 0},
               {"shared=", &given.shared, 0}};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    const size_t length = strlen(known[i].prefix);
    if (strncmp(assignment, known[i].prefix, length) != 0) continue;
    const bool is_zero = known[i].least == 0 && strcmp(assignment + length, "0") == 0;
    *known[i].value = is_zero ? 0 : (int64_t)parse_count(known[i].prefix, assignment + length, INT32_MAX);
    return;
  }
  errx(EXIT_USAGE, "'%s' sets no parameter: see perf/simulator/workloads/workload.h", assignment);
}

static const workload *find_workload(const char *name) {
  const workload *const lists[] = {task_workloads,      group_workloads, dependency_workloads, loop_workloads,
                                   algorithm_workloads, pool_workloads,  reference_workloads,  typed_workloads};
  for (size_t i = 0; i < sizeof lists / sizeof(const workload *); i++) {
    for (const workload *each = lists[i]; each->name != NULL; each++) {
      if (strcmp(each->name, name) == 0) return each;
    }
  }
  errx(EXIT_USAGE, "there is no workload '%s'", name);
}

static void measure(void *argument) {
  const workload *const chosen = argument;
  if (chosen->setting != ON_ITS_OWN) sim_sleep(SETTLING_NS);
  if (chosen->prepare != NULL) chosen->prepare();
  int64_t start = 0;
  int64_t cpu_before = 0;
  int64_t work_before = 0;
  double time = 0;
  double ideal = 0;
  for (int64_t round = -given.warm_up; round < given.rounds; round++) {
    if (given.rest > 0) sim_sleep(given.rest);
    if (round == 0) {
      sim_restart_report();
      locality_restart();
      cpu_before = sim_cpu_time();
      work_before = sim_work_time();
      start = sim_now();
      time = ideal = 0;
    }
    const int64_t round_start = sim_now();
    ideal += chosen->round();
    time += (double)(sim_now() - round_start);
    if (given.gap > 0) sim_work(given.gap);
  }
  const double cpu = (double)(sim_cpu_time() - cpu_before);
  printf("efficiency=%.3f cpu=%.2f busy=%.3f time=%.3f ideal=%.3f", ideal / time,
         cpu / (double)(sim_work_time() - work_before), cpu / (double)(sim_now() - start),
         time / (double)given.rounds / 1000, ideal / (double)given.rounds / 1000);
  if (locality_share() >= 0) printf(" stay=%.3f", locality_share());
  putchar('\n');
}

typedef struct visit {
  filch_runtime *runtime;
  pthread_barrier_t all_are_inside;
} visit;

static void meet_the_others(void *shared) { pthread_barrier_wait(&((visit *)shared)->all_are_inside); }

static void *call_in(void *shared) {
  require(filch_runtime_run(((visit *)shared)->runtime, meet_the_others, shared) == FILCH_OK, "calling in");
  return NULL;
}

static void receive_callers(filch_runtime *runtime, uint32_t count) {
  require(count <= FILCH_MAX_CALLERS, "departed= is at most FILCH_MAX_CALLERS");
  pthread_t callers[FILCH_MAX_CALLERS];
  visit shared = {.runtime = runtime};
  pthread_barrier_init(&shared.all_are_inside, NULL, count);
  for (uint32_t i = 0; i < count; i++) require(pthread_create(&callers[i], NULL, call_in, &shared) == 0, "a thread");
  for (uint32_t i = 0; i < count; i++) pthread_join(callers[i], NULL);
  pthread_barrier_destroy(&shared.all_are_inside);
}

static void measure_in_runtime(const workload *chosen) {
  filch_runtime *runtime = NULL;
  const filch_runtime_config config = {.workers = (size_t)given.workers, .fenced = given.fenced != 0};
  require(filch_runtime_create(&config, &runtime) == FILCH_OK, "making the runtime");
  if (given.departed > 0) receive_callers(runtime, (uint32_t)given.departed);
  require(filch_runtime_run(runtime, measure, (void *)chosen) == FILCH_OK, "entering the runtime");
}

static void make_pool(void) {
  const filch_pool_config config = {
      .workers = (size_t)given.workers, .max_workers = (size_t)given.places, .fenced = given.fenced != 0};
  require(filch_pool_create(&config, &workload_pool) == FILCH_OK, "making the pool");
  if (!given.shared) sim_move_to_spare_core();
}

/* Nothing is torn down, so that a report covers only the rounds. */
int main(int count, char **arguments) {
  if (count < 2) errx(EXIT_USAGE, "name a workload");
  const workload *const chosen = find_workload(arguments[1]);
  given.size_for = given.workers = sim_cores();
  for (int i = 2; i < count; i++) set_parameter(arguments[i]);
  if (chosen->setting == BESIDE_A_POOL) make_pool();
  if (chosen->setting == IN_A_RUNTIME) {
    measure_in_runtime(chosen);
  } else {
    measure((void *)chosen);
  }
  return 0;
}
