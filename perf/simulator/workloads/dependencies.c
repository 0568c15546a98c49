/* Tasks with dependencies. */
#include "perf/simulator/workloads/workload.h"

enum { LONGEST_SIDE = 256 };

static _Alignas(128) filch_group group;
static char tiles[LONGEST_SIDE][LONGEST_SIDE]; /* Only their addresses are used. */

static int work(void *ns) {
  sim_work(*(const int64_t *)ns);
  return 0;
}

/* It writes the first tile, and reads the others. */
static void spawn_on(const char *written, const char *first, const char *second) {
  const filch_access uses[] = {{written, FILCH_WRITES}, {first, FILCH_READS}, {second, FILCH_READS}};
  filch_group_spawn_after(&group, work, &given.ns, sizeof given.ns, uses, first == NULL ? 1 : second == NULL ? 2 : 3);
}

/* The tasks of a Cholesky factorisation with `count` tiles on a side, all of the same length. */
static double cholesky(void) {
  require(given.count <= LONGEST_SIDE, "the length of the side");
  const int64_t side = given.count;
  filch_group_init(&group);
  for (int64_t k = 0; k < side; k++) {
    spawn_on(&tiles[k][k], NULL, NULL);
    for (int64_t i = k + 1; i < side; i++) spawn_on(&tiles[i][k], &tiles[k][k], NULL);
    for (int64_t i = k + 1; i < side; i++) {
      for (int64_t j = k + 1; j <= i; j++) spawn_on(&tiles[i][j], &tiles[i][k], j < i ? &tiles[j][k] : NULL);
    }
  }
  require(filch_group_wait(&group, NULL) == FILCH_OK, "the group's outcome");
  const int64_t tasks = side * (side + 1) * (side + 2) / 6;
  return ideal_time((double)(tasks * given.ns), (double)((3 * side - 2) * given.ns));
}

const workload dependency_workloads[] = {{"cholesky", IN_A_RUNTIME, cholesky, NULL}, {0}};
