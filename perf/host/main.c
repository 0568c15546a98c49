/* A contender's process: it takes one turn for each line that it reads, and prints that turn's figure. It also runs
 * without the driver, as under a profiler: `seq 5 | contender-filch fib 32 1`. A line `@N` sets that turn's threshold.
 */
#include <stdio.h>

#include "adapter.h"
#include "perf/common/number.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { FEWEST_WARMED = 2, ITERATIONS_PER_WORKER = 16, WARM_UP_ITERATION_US = 500, LINE_SIZE = 64 };

static void keep_busy(size_t begin, size_t end, void *context) {
  (void)context;
  compute_for((end - begin) * WARM_UP_ITERATION_US * NS_PER_US);
}

/* Between turns the process was stopped. This gets its threads running again, each on a core that is awake. */
static void warm_up(size_t workers) {
  uneven_loop(ITERATIONS_PER_WORKER * (workers > FEWEST_WARMED ? workers : (size_t)FEWEST_WARMED), keep_busy, NULL);
}

static void take_turn(const kernel *chosen, const kernel_job *job) {
  if (!chosen->cold) warm_up(job->workers);
  const double figure = chosen->measure(job);
  check_equal("the worker count", adapter_worker_count(), job->workers);
  if (printf("%.9g\n", figure) < 0 || fflush(stdout) != 0) err(EXIT_FAILURE, "cannot write the figure");
}

int main(int argc, char **argv) {
  if (argc != 4) errx(EXIT_FAILURE, "expected KERNEL SIZE WORKERS, and a line of input for each turn");
  const kernel *const chosen = find_kernel(argv[1]);
  if (chosen == NULL) errx(EXIT_FAILURE, "no kernel is named %s", argv[1]);
  const uint64_t size = parse_count("SIZE", argv[2], UINT32_MAX);
  const uint32_t workers = (uint32_t)parse_count("WORKERS", argv[3], UINT16_MAX);
  kernel_job job = {size, workers, 0, chosen->variant};

  if (chosen->prepare != NULL) chosen->prepare(&job);
  if (!chosen->cold) adapter_start(job.workers);
  char line[LINE_SIZE];
  while (fgets(line, sizeof line, stdin) != NULL) {
    job.threshold = line[0] == '@' ? (uint32_t)strtoul(line + 1, NULL, 10) : 0;
    take_turn(chosen, &job);
  }
  return EXIT_SUCCESS;
}
