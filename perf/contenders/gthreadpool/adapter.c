#include "adapter.h"

#include <err.h>
#include <glib.h>
#include <stdlib.h>

static GThreadPool *pool;

static void run(gpointer job, gpointer unused) {
  (void)unused;
  ((pool_job *)job)->run(job);
}

void adapter_start(uint32_t workers) {
  pool = g_thread_pool_new(run, NULL, (gint)workers, TRUE, NULL);
  if (pool == NULL) errx(EXIT_FAILURE, "cannot create the pool");
}

uint32_t adapter_worker_count(void) { return g_thread_pool_get_num_threads(pool); }

void pool_set_capacity(size_t capacity) { (void)capacity; }

void pool_submit(pool_job *job) {
  if (!g_thread_pool_push(pool, job, NULL)) errx(EXIT_FAILURE, "cannot submit a job");
}
