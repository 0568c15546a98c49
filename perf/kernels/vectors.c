/* saxpy, a stencil and a dot product, each called over and over. The size is the number of elements. */
#include "adapter.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/aligned_array.h"

/* The caller writes this on every call, so it has a line to itself. */
static struct __attribute__((aligned(64))) {
  int count;
  void *x, *y;
  uint64_t calls;
  double total;
} vectors;

static void allocate(const kernel_job *job, size_t size) {
  vectors.count = (int)job->size;
  vectors.x = aligned_array(job->size, size);
  vectors.y = aligned_array(job->size, size);
}

/* A power of two, so that a float holds the sum of up to MAX_REPEATS of them exactly. */
static uint32_t element(int index) { return UINT32_C(1) << index % 5; }

/* ---- saxpy ---- */

static void add_multiple(int i, float factor, const float *x, float *y) { y[i] += factor * x[i]; }
LOOP(add_multiple, float, const float *, float *);

static void call_saxpy(void *factor_address) {
  const int count = vectors.count;
  const float factor = *(const float *)factor_address;
  const float *const x = vectors.x;
  float *const y = vectors.y;
  FOR(add_multiple, 0, count, factor, x, y);
  vectors.calls++;
}

static void prepare_saxpy(const kernel_job *job) {
  allocate(job, sizeof(float));
  for (int i = 0; i < vectors.count; i++) ((float *)vectors.x)[i] = (float)element(i);
}

static double time_saxpy(const kernel_job *job) {
  float *const y = memset(vectors.y, 0, job->size * sizeof *y);
  vectors.calls = 0;
  const double ns = time_repeated(call_saxpy, &(float){2});
  for (int i = 0; i < vectors.count; i++) check_equal("an element", (uint64_t)y[i], 2 * vectors.calls * element(i));
  return ns;
}

/* ---- The stencil ---- */

static void smooth(int i, const double *from, double *to) {
  to[i] = 0.25 * (from[i - 1] + from[i + 1]) + 0.5 * from[i];
}
LOOP(smooth, const double *, double *);

/* Each call reads what the last one wrote. */
static void call_stencil(void *unused) {
  (void)unused;
  const int last = vectors.count - 1;
  double *const from = vectors.x;
  double *const to = vectors.y;
  FOR(smooth, 1, last, from, to);
  vectors.x = to;
  vectors.y = from;
}

static void prepare_doubles(const kernel_job *job) {
  allocate(job, sizeof(double));
  for (int i = 0; i < vectors.count; i++) ((double *)vectors.x)[i] = ((double *)vectors.y)[i] = element(i);
}

static double time_stencil(const kernel_job *job) {
  const double ns = time_repeated(call_stencil, NULL);
  /* The values may have settled, so the check is of one more call, into an array that has been cleared. */
  const double *const from = vectors.x;
  const double *const to = vectors.y;
  if (job->size > 2) memset((double *)vectors.y + 1, 0, (job->size - 2) * sizeof *to);
  call_stencil(NULL);
  for (int i = 1; i < vectors.count - 1; i++) {
    check_equal("whether a cell is right", to[i] == 0.25 * (from[i - 1] + from[i + 1]) + 0.5 * from[i], true);
  }
  return ns;
}

/* ---- The dot product ---- */

static double product(int i, const double *x, const double *y) { return x[i] * y[i]; }
SUMMAND(product, const double *, const double *);

static void call_dot(void *unused) {
  (void)unused;
  const int count = vectors.count;
  const double *const x = vectors.x;
  const double *const y = vectors.y;
  double total = 0;
  ADD_UP(total, product, 0, count, x, y);
  vectors.total += total;
  vectors.calls++;
}

static double time_dot(const kernel_job *job) {
  uint64_t expected = 0;
  for (int i = 0; i < (int)job->size; i++) expected += (uint64_t)element(i) * element(i);
  vectors.total = 0;
  vectors.calls = 0;
  const double ns = time_repeated(call_dot, NULL);
  check_equal("the sum of the dot products", (uint64_t)vectors.total, vectors.calls * expected);
  return ns;
}

REGISTER_KERNELS {
  register_kernel("typed-saxpy", prepare_saxpy, time_saxpy, NULL);
  register_kernel("typed-stencil", prepare_doubles, time_stencil, NULL);
  register_kernel("typed-dot", prepare_doubles, time_dot, NULL);
}
