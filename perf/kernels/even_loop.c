/* A repeated loop whose iterations all take the same time, and share no data. The size is the number of iterations. */
#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/busy_work.h"

enum { STEPS = 256 };

/* A cache line for each iteration, so that neighbours on different cores do not slow each other. */
typedef struct tally {
  uint64_t steps, padding[7];
} tally;

typedef struct loop_calls {
  size_t length;
  uint64_t made;
} loop_calls;

static tally *tallies;

static void prepare(const kernel_job *job) { tallies = (tally *)checked_calloc(job->size, sizeof *tallies); }

static void work(size_t begin, size_t end, void *context) {
  for (size_t i = begin; i < end; i++) ((tally *)context)[i].steps += busy_work(STEPS);
}

static void call(void *context) {
  loop_calls *const calls = (loop_calls *)context;
  even_loop(calls->length, work, tallies);
  calls->made++;
}

static double ns_per_call(const kernel_job *job) {
  for (size_t i = 0; i < job->size; i++) tallies[i].steps = 0;
  loop_calls calls = {job->size, 0};
  const double ns = time_repeated(call, &calls);
  for (size_t i = 0; i < job->size; i++) check_equal("an iteration's steps", tallies[i].steps, calls.made * STEPS);
  return ns;
}

REGISTER_KERNELS { register_kernel("even-loop", prepare, ns_per_call, NULL); }
