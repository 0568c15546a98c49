/* Prints the scheduler's bounds, by counting, and fails if one is broken. docs/stress.md has the method. */
#include "tests/bounds/bounds.h"
#include "tests/support/check.h"
#include "tests/support/threads.h"

enum { NAPS_PER_WORKER = 16 };

filch_counters run_in_new_runtime(filch_runtime_config config, filch_function function, void *context) {
  filch_runtime *runtime = NULL;
  CHECK(filch_runtime_create(&config, &runtime) == FILCH_OK);
  CHECK(filch_runtime_run(runtime, function, context) == FILCH_OK);
  const filch_counters counters = filch_counters_read(runtime);
  CHECK(filch_runtime_destroy(runtime) == FILCH_OK);
  return counters;
}

void nap_now_and_then(uint64_t leaf, uint64_t leaves) {
  const uint64_t naps = NAPS_PER_WORKER * filch_worker_count();
  if (leaf * naps % leaves < naps) nap_us(500);
}

int main(void) {
  static const struct {
    const char *heading;
    bool (*fill_row)(size_t workers);
  } tables[] = {{"Steals\nworkers   2^12 leaves   2^16 leaves   2^20 leaves      8 x 2^13  most / (workers x span)",
                 count_steals},
                {"Sleepers woken\nworkers  by one spawn, at most  in all for a lone task, at most", count_wakeups},
                {"Deepest stack, in bytes\nworkers  small frames: serial  parallel  large frames: serial  parallel",
                 measure_stacks}};
  bool all_hold = true;
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++) {
    printf("%s%s\n", i > 0 ? "\n" : "", tables[i].heading);
    for (size_t workers = 2; workers <= 256; workers *= 2) {
      printf("%7zu", workers);
      const bool holds = tables[i].fill_row(workers);
      puts(holds ? "" : "  OUT OF BOUNDS");
      all_hold &= holds;
    }
  }
  return all_hold ? 0 : 1;
}
