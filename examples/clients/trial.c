#include "examples/clients/trial.h"

#include <filch/filch.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

enum { RUNS = 5 };

static size_t count_threads(void) {
  glob_t tasks;
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): only for patterns with a tilde. */
  if (glob("/proc/self/task/*", 0, NULL, &tasks) != 0) fail("cannot list the threads in /proc");
  const size_t count = tasks.gl_pathc;
  globfree(&tasks);
  return count;
}

trial run_trial(bytes (*work)(void *context), void *context) {
  trial best = {0};
  for (int run = 0; run < RUNS; run++) {
    stopwatch watch = stopwatch_start();
    const bytes output = work(context);
    const timed_run lap = stopwatch_lap(&watch, output.size);
    if (run == 0 || lap.seconds < best.seconds) {
      best.seconds = lap.seconds;
      best.steals = lap.steals;
    }
    if (run == 0) {
      best.output = (bytes){memcpy(resize_array(NULL, output.size, 1), output.data, output.size), output.size};
    } else if (output.size != best.output.size || memcmp(output.data, best.output.data, output.size) != 0) {
      fail("two runs of the same work gave different output");
    }
    memset(output.data, 0xA5, output.size);
  }
  best.threads = count_threads();
  return best;
}

void compare_trials(const char *name, trial on_own_threads, trial on_filch) {
  const bytes expected = on_own_threads.output;
  if (on_filch.output.size != expected.size || memcmp(on_filch.output.data, expected.data, expected.size) != 0) {
    fail("%s: the output on filch differs from that on the library's own threads", name);
  }
  if (on_filch.threads > filch_worker_count()) {
    fail("%s: there were %zu threads, for %zu workers", name, on_filch.threads, filch_worker_count());
  }
  printf("%-20s %9zu identical bytes   own: %7.2f ms, %2zu threads   filch: %7.2f ms, %2zu threads, %" PRIu64
         " steals\n",
         name, expected.size, on_own_threads.seconds * 1e3, on_own_threads.threads, on_filch.seconds * 1e3,
         on_filch.threads, on_filch.steals);
  finish_output();
  free(expected.data);
  free(on_filch.output.data);
}
