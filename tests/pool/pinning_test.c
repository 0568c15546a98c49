/* Which CPUs a job, and so any thread or process that it starts, may use. */
#include "tests/pool/fixture.h"
#include "tests/support/cpus.h"

static int read_mask(void *mask) { return sched_getaffinity(0, sizeof(cpu_set_t), mask); }

static cpu_set_t mask_of_job(filch_pool_config config) {
  filch_pool *const pool = create_pool(config);
  cpu_set_t mask;
  cr_assert_eq(run_in(pool, read_mask, &mask), FILCH_OK);
  finish(pool);
  return mask;
}

Test(pinning, threads_float_unless_pinning_is_asked_for_or_cpus_are_listed) {
  const cpu_set_t own = cpus_of(0);
  const cpu_set_t floating = mask_of_job((filch_pool_config){0});
  cr_assert(CPU_EQUAL(&floating, &own));

  size_t cores = 0;
  cr_assert_eq(filch_pool_suggest_workers(0, 1, 0, 1, &cores), FILCH_OK);
  if (cores < 2) cr_skip_test("one core cannot show pinning");
  const cpu_set_t pinned = mask_of_job((filch_pool_config){.pinning = FILCH_PIN_ON});
  cr_assert_lt(CPU_COUNT(&pinned), CPU_COUNT(&own));

  const int cpus[] = {nth_own_cpu(0), nth_own_cpu(1)};
  const cpu_set_t listed = mask_of_job((filch_pool_config){.workers = 2, .cpus = cpus, .cpu_count = 2});
  cr_assert_eq(CPU_COUNT(&listed), 1);
}
