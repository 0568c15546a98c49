#include "adapter.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void adapter_start(uint32_t workers) {
  char count[sizeof "4294967295"];
  snprintf(count, sizeof count, "%" PRIu32, workers);
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread so far. */
  if (setenv("FILCH_WORKERS", count, 1) != 0) err(EXIT_FAILURE, "cannot set FILCH_WORKERS");
}

uint32_t adapter_worker_count(void) { return (uint32_t)filch_worker_count(); }
