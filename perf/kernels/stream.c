/* A streaming float loop, called over and over. The size is the number of elements. */
#include <string.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/saxpy.h"

enum { CACHE_LINE = 64 };

static saxpy_arrays arrays;

/* The caller writes this on every call, so it has a line to itself. */
typedef struct __attribute__((aligned(CACHE_LINE))) stream_calls {
  size_t length;
  uint64_t made;
} stream_calls;

static float *allocate_floats(size_t count) {
  void *memory;
  if (posix_memalign(&memory, CACHE_LINE, count * sizeof(float)) != 0) errx(EXIT_FAILURE, "out of memory");
  return (float *)memory;
}

/* Powers of two, so that a float holds the sum of up to MAX_REPEATS of them exactly. */
static uint64_t addend(size_t index) { return UINT64_C(2) << index % 5; }

static void prepare(const kernel_job *job) {
  float *const x = allocate_floats(job->size);
  for (size_t i = 0; i < job->size; i++) x[i] = (float)addend(i) / 2;
  arrays.factor = 2;
  arrays.x = x;
  arrays.y = allocate_floats(job->size);
}

static void call(void *context) {
  stream_calls *const calls = (stream_calls *)context;
  even_loop(calls->length, saxpy, &arrays);
  calls->made++;
}

static double ns_per_call(const kernel_job *job) {
  memset(arrays.y, 0, job->size * sizeof *arrays.y);
  stream_calls calls = {job->size, 0};
  const double ns = time_repeated(call, &calls);
  for (size_t i = 0; i < job->size; i++) check_equal("an element", (uint64_t)arrays.y[i], calls.made * addend(i));
  return ns;
}

REGISTER_KERNELS { register_kernel("stream", prepare, ns_per_call, NULL); }
