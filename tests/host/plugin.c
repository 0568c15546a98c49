/* A plugin that uses filch from its loading to its unloading, in a host that knows nothing of filch. */
#include "tests/host/ways.h"

/* With the static filch, this must fit beside filch's own thread-locals in the little room that glibc spares. */
__attribute__((visibility("default"))) _Thread_local char plugin_scratch[1000];

__attribute__((constructor)) static void on_load(void) {
  use_default_workers("3");
  require_parallel_results(NULL);
}
__attribute__((destructor)) static void on_unload(void) { require_parallel_results(NULL); }

__attribute__((visibility("default"))) void plugin_compute(void) { require_parallel_results(NULL); }

__attribute__((visibility("default"))) void plugin_work(void) {
  require_parallel_results(NULL);
  REQUIRE(count_worker_threads() == filch_worker_count() - 1);
}

__attribute__((visibility("default"))) void *plugin_find_filch(void) { return (void *)(uintptr_t)filch_join; }
