/* Many jobs that each sleep once: as fibers on a few workers or, with --threads, on a pool of 200 threads. */
#include <filch/fiber.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "examples/support/pools.h"

enum { THREADS = 200 };

static int sleep_once(void *nanoseconds) { return (int)filch_fiber_sleep(*(const int64_t *)nanoseconds); }

int main(int argc, char **argv) {
  const bool uses_threads = argc > 1 && strcmp(argv[argc - 1], "--threads") == 0;
  number_argument arguments[] = {{"COUNT", 0, 10000000, 10000}, {"MILLISECONDS", 0, 3600000, 100}};
  if (argc - uses_threads > 3 || (argc > 1 && strcmp(argv[1], "--help") == 0))
    fail_usage("[COUNT [MILLISECONDS]] [--threads]");
  parse_numbers(argc - uses_threads, argv, arguments, 2);
  const uint64_t count = arguments[0].value;
  int64_t nanoseconds = (int64_t)arguments[1].value * 1000000;

  filch_pool *pool = NULL;
  check(filch_pool_create(&(filch_pool_config){.workers = uses_threads ? THREADS : 0}, &pool));
  const filch_deadline start = filch_deadline_after(0);
  for (uint64_t i = 0; i < count; i++) {
    check(uses_threads ? filch_pool_execute(pool, sleep_once, &nanoseconds)
                       : filch_fiber_start(pool, sleep_once, &nanoseconds, NULL));
  }
  check(filch_pool_wait(pool));
  const double seconds = seconds_since(start);

  const filch_pool_stats stats = finish_pool(pool);
  if (stats.completed != count) fail("only %" PRIu64 " of the jobs finished", stats.completed);
  printf("%" PRIu64 " %s on %zu threads slept for %" PRIu64 " ms each, and all finished in %.1f ms\n", count,
         uses_threads ? "plain jobs" : "fibers", stats.threads, arguments[1].value, seconds * 1e3);
  finish_output();
}
