/* Loads the plugin that it is given, and uses it from an older thread too. It does not ask that dlclose unloads. */
#include <dlfcn.h>

#include "tests/support/check.h"
#include "tests/support/latch.h"

static void (*work)(void);
static latch is_loaded = LATCH_CLOSED;

static void *use_plugin(void *unused) {
  latch_wait(&is_loaded);
  work();
  return unused;
}

int main(int count, char **arguments) {
  pthread_t older;
  CHECK(count == 2 && pthread_create(&older, NULL, use_plugin, NULL) == 0);
  void *const plugin = dlopen(arguments[1], RTLD_NOW);
  if (plugin == NULL) puts(dlerror()); /* NOLINT(concurrency-mt-unsafe): the other thread is waiting. */
  CHECK(fflush(stdout) == 0 && plugin != NULL);
  *(void **)&work = dlsym(plugin, "plugin_work");
  CHECK(work != NULL);
  work();
  latch_open(&is_loaded);
  CHECK(pthread_join(older, NULL) == 0 && dlclose(plugin) == 0);
}
