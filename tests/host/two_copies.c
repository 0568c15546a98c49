/* It spawns with its own copy of filch, while a library runs loops with another. */
#include "tests/support/child.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"

void plugin_compute(void);

static void use_both(void *unused) {
  (void)unused;
  plugin_compute();
  REQUIRE(fib_works());
}

int main(void) {
  use_both(NULL);
  run_on_thief(use_both, NULL);
  return 0;
}
