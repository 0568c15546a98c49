/* Built with fused multiply-adds allowed. A result must not depend on whether the products were saved before the sum.
 */
#include <filch/filch.h>

#include "tests/support/check.h"

enum { COUNT = 3000, SKIPPED = 77 };

static double x[COUNT];

static double product(int i) { return (x[i] * x[COUNT - 1 - i] - 0.3 * x[i]) * x[i]; }
FILCH_REDUCTION(double, product, FILCH_SUM, int);

static void add_up(void *results) {
  for (int count = 0; count < COUNT; count++) ((double *)results)[count] = filch_reduce(product, 0, count, 0.0);
}

__attribute__((noinline)) static void compare(void) {
  static double results[2][COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = (i % 2 == 0 ? 1.0 : -1.1) / (i % 17 + 3);
  for (size_t workers = 1; workers <= 2; workers++) {
    filch_runtime *runtime = NULL;
    CHECK(filch_runtime_create(&(filch_runtime_config){.workers = workers}, &runtime) == FILCH_OK);
    CHECK(filch_runtime_run(runtime, add_up, results[workers - 1]) == FILCH_OK);
    CHECK(filch_runtime_destroy(runtime) == FILCH_OK);
  }
  for (int count = 0; count < COUNT; count++) CHECK(results[0][count] == results[1][count]);
}

int main(void) {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("fma")) return SKIPPED;
#endif
  compare();
  return 0;
}
