/* Loads, uses and unloads the plugin that it is given, again and again. */
#include <dlfcn.h>
#include <signal.h>

#include "tests/host/footprint.h"
#include "tests/support/environment.h"
#include "tests/support/latch.h"

typedef struct user {
  void (*work)(void);
  latch has_worked, may_end;
} user;

static void *use_plugin(void *context) {
  user *const self = context;
  self->work();
  latch_open(&self->has_worked);
  latch_wait(&self->may_end);
  return NULL;
}

static void do_nothing(void *unused) { (void)unused; }

/* A second thread uses it too, and ends before or after the unloading. */
static void load_use_and_unload(const char *path, bool user_outlives_it) {
  void *const plugin = dlopen(path, RTLD_NOW);
  REQUIRE(plugin != NULL);
  user other = {NULL, LATCH_CLOSED, LATCH_CLOSED};
  *(void **)&other.work = dlsym(plugin, "plugin_work");
  REQUIRE(other.work != NULL);
  other.work();
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, use_plugin, &other) == 0);
  latch_wait(&other.has_worked);
  if (user_outlives_it) REQUIRE(dlclose(plugin) == 0);
  latch_open(&other.may_end);
  pthread_join(thread, NULL);
  if (!user_outlives_it) REQUIRE(dlclose(plugin) == 0);
  REQUIRE(dlopen(path, RTLD_NOW | RTLD_NOLOAD) == NULL);
  AWAIT(count_worker_threads() == 0);
}

static void *last_plugin;

/* Code that threads still run must stay mapped. */
static void unload_last_plugin(void) {
  void *(*filch_code)(void) = NULL;
  *(void **)&filch_code = dlsym(last_plugin, "plugin_find_filch");
  REQUIRE(filch_code != NULL);
  void *const code = filch_code();
  REQUIRE(dlclose(last_plugin) == 0 && count_worker_threads() == 2);
  Dl_info unused;
  REQUIRE(dladdr(code, &unused) != 0);
}

/* A blocked signal has the library leave its workers running. */
static int unload_during_exit(const char *path) {
  REQUIRE(atexit(unload_last_plugin) == 0);
  last_plugin = dlopen(path, RTLD_NOW);
  sigset_t signals;
  sigfillset(&signals);
  return last_plugin == NULL || pthread_sigmask(SIG_BLOCK, &signals, NULL) != 0;
}

int main(int count, char **arguments) {
  enum { WARM_UP = 10, ROUNDS = 100 };
  REQUIRE(count == 3);
  if (strcmp(arguments[2], "unloaded_in_exit") == 0) return unload_during_exit(arguments[1]);
  const bool user_outlives_it = strcmp(arguments[2], "outlived") == 0;
  use_default_workers("3");
  set_variable("FILCH_PIN", "on");
  load_use_and_unload(arguments[1], false);
  set_variable("HWLOC_PLUGINS_PATH", ""); /* Those are slow to load, and keep memory of their own. */
  for (size_t round = 0; round < WARM_UP; round++) load_use_and_unload(arguments[1], user_outlives_it);
  const footprint before = measure_footprint();
  for (size_t round = 0; round < ROUNDS; round++) load_use_and_unload(arguments[1], user_outlives_it);
  REQUIRE(passes_in_child(do_nothing, NULL)); /* No fork handler was left behind. */
  if (user_outlives_it) {
    /* The library cannot tell dlclose from exit, where that thread might spawn again, so it leaves the runtime's heap
     * blocks allocated. Only threads and stacks are checked here, and no leak check runs. */
    require_no_new_mappings(before, ROUNDS);
    _exit(0);
  }
  require_no_growth(before, ROUNDS);
  return 0;
}
