/* Finds the first match among ten million indices of over 100 ns each. The size is the match's index. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/busy_work.h"

enum { INDICES = 10000000, STEPS = 100 };

static int is_match(size_t index, void *match) { return busy_work(STEPS) == STEPS && index >= *(const size_t *)match; }

static void call(void *match) {
  check_equal("the match", find_first(INDICES, is_match, match), *(const size_t *)match);
}

static double ms_per_call(const kernel_job *job) {
  size_t match = job->size;
  return to_ms(time_repeated(call, &match));
}

REGISTER_KERNELS { register_kernel("search", NULL, ms_per_call, NULL); }
