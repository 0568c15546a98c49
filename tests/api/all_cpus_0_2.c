/* A worker on every hardware thread, as a program written against release 0.2 asks for it. */
#include <filch/filch.h>

_Static_assert(FILCH_ALL_CPUS == SIZE_MAX >> 1, "the value is compiled into programs");

static void count_workers(void *count) { *(size_t *)count = filch_worker_count(); }

static int count_workers_in_job(void *count) {
  count_workers(count);
  return 0;
}

/* Each returns 0 on failure. */
static size_t size_of_runtime(size_t workers) {
  filch_runtime *runtime = NULL;
  size_t count = 0;
  if (filch_runtime_create(&(filch_runtime_config){.workers = workers}, &runtime) != FILCH_OK) return 0;
  if (filch_runtime_run(runtime, count_workers, &count) != FILCH_OK) count = 0;
  return filch_runtime_destroy(runtime) == FILCH_OK ? count : 0;
}

static size_t size_of_pool(size_t workers, size_t max_workers) {
  filch_pool *pool = NULL;
  size_t count = 0;
  if (filch_pool_create(&(filch_pool_config){.workers = workers, .max_workers = max_workers}, &pool) != FILCH_OK) {
    return 0;
  }
  const bool has_run = filch_pool_execute(pool, count_workers_in_job, &count) == FILCH_OK;
  return filch_pool_destroy(pool) == FILCH_OK && has_run ? count : 0;
}

int main(void) {
  const size_t cpus = size_of_runtime(FILCH_ALL_CPUS);
  if (cpus == 0 || cpus < size_of_runtime(0)) return 1;
  if (size_of_pool(FILCH_ALL_CPUS, 0) != cpus || size_of_pool(0, FILCH_ALL_CPUS) != cpus) return 2;
  if (size_of_pool(FILCH_ALL_CPUS, FILCH_ALL_CPUS) != cpus) return 3;
  return size_of_pool(FILCH_ALL_CPUS, 1) == 1 && size_of_pool(cpus + 1, FILCH_ALL_CPUS) == cpus + 1 ? 0 : 4;
}
