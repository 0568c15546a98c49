#include "adapter.h"

#include <err.h>
#include <stdlib.h>

pthreadpool_t shared_pool;

void adapter_start(uint32_t workers) {
  shared_pool = pthreadpool_create(workers);
  if (shared_pool == NULL) errx(EXIT_FAILURE, "cannot create the pool");
}

uint32_t adapter_worker_count(void) { return (uint32_t)pthreadpool_get_threads_count(shared_pool); }
