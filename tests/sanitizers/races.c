/* A user's program. `races PAIRING clean` is correct, `races PAIRING racy` has one race, and `races` lists the
 * pairings. */
#include <string.h>

#include "tests/sanitizers/pairs.h"
#include "tests/support/check.h"

static int64_t contested, uncontested;
static int64_t *second_target = &uncontested;
static _Atomic bool has_first_written;

static void write_first(void *unused) {
  (void)unused;
  contested++;
  raise_flag(&has_first_written);
}

static void write_second(void *unused) {
  (void)unused;
  await_flag(&has_first_written);
  ++*second_target;
}

/* It writes before and reads after, so the library must order both ends. */
static void run_pair(void *chosen) {
  contested = 10;
  uncontested = 20;
  ((const pairing *)chosen)->run(write_first, write_second);
  CHECK(contested + uncontested == 32);
}

int main(int count, char **arguments) {
  const pairing *chosen = pairings;
  for (; chosen->name != NULL && (count < 2 || strcmp(chosen->name, arguments[1]) != 0); chosen++) {
    if (count < 2) puts(chosen->name);
  }
  if (count < 2) return 0;
  CHECK(count == 3 && chosen->name != NULL);
  if (strcmp(arguments[2], "racy") == 0) second_target = &contested;
  filch_runtime *runtime = NULL;
  CHECK(filch_runtime_create(&(filch_runtime_config){.workers = 2}, &runtime) == FILCH_OK);
  CHECK(filch_runtime_run(runtime, run_pair, (void *)chosen) == FILCH_OK);
  CHECK(filch_runtime_destroy(runtime) == FILCH_OK);
  return 0;
}
