/* Adds up the dot products of all pairs of short vectors, with a parallel sum at each of the three levels. The size is
 * the number of vectors. In one kernel the compiler knows their length, and in the other it does not. */
#include "adapter.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/aligned_array.h"

enum { LENGTH = 16 };

typedef struct table {
  int count, length;
  double *vectors;
} table;

static table pairs;

static double product(int k, const double *left, const double *right) { return left[k] * right[k]; }
SUMMAND(product, const double *, const double *);

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator. */
#define DEFINE_SUMS(name, length)                                                  \
  static double name##_of_pair(int j, const double *left, const double *vectors) { \
    const int count = length;                                                      \
    const double *const right = vectors + (ptrdiff_t)j * count;                    \
    double total = 0;                                                              \
    ADD_UP(total, product, 0, count, left, right);                                 \
    return total;                                                                  \
  }                                                                                \
  SUMMAND(name##_of_pair, const double *, const double *);                         \
  static double name##_of_vector(int i, int count, const double *vectors) {        \
    const double *const left = vectors + (ptrdiff_t)i * (length);                  \
    double total = 0;                                                              \
    ADD_UP(total, name##_of_pair, 0, count, left, vectors);                        \
    return total;                                                                  \
  }                                                                                \
  SUMMAND(name##_of_vector, int, const double *);                                  \
  static void name(void *result) {                                                 \
    const int count = pairs.count;                                                 \
    const double *const vectors = pairs.vectors;                                   \
    double total = 0;                                                              \
    ADD_UP(total, name##_of_vector, 0, count, count, vectors);                     \
    *(double *)result = total;                                                     \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_SUMS(fixed_sum, LENGTH)
DEFINE_SUMS(variable_sum, pairs.length)

static void prepare(const kernel_job *job) {
  pairs =
      (table){.count = (int)job->size, .length = LENGTH, .vectors = aligned_array(job->size * LENGTH, sizeof(double))};
  for (size_t i = 0; i < job->size * LENGTH; i++) pairs.vectors[i] = (double)(i % 7);
}

static double milliseconds(const kernel_job *job) {
  double total = 0;
  const double ns = time_repeated(job->variant != NULL ? variable_sum : fixed_sum, &total);
  uint64_t expected = 0; /* The squared length of the vectors' sum. */
  for (size_t k = 0; k < LENGTH; k++) {
    uint64_t sum = 0;
    for (size_t i = 0; i < job->size; i++) sum += (uint64_t)pairs.vectors[i * LENGTH + k];
    expected += sum * sum;
  }
  check_equal("the total", (uint64_t)total, expected);
  return to_ms(ns);
}

REGISTER_KERNELS {
  register_kernel("typed-nested", prepare, milliseconds, NULL);
  register_kernel("typed-nested-variable", prepare, milliseconds, &pairs.length);
}
