/* What a runtime reads of its machine: the commit limit, from a tree that the test makes, and the topology. */
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

#include "runtime/platform/memory.h"
#include "tests/host/ways.h"
#include "tests/support/cpus.h"
#include "tests/support/runtimes.h"

TestSuite(probing, .init = skip_hwloc_plugins, .timeout = 60);

static char root[] = P_tmpdir "/filch-commit-XXXXXX";
static bool has_root;
static size_t topologies_read;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
filch_memory __real_filch_memory_read_room(const char *given_root);
filch_memory __wrap_filch_memory_read_room(const char *given_root);
int __real_hwloc_topology_init(void *topology);
int __wrap_hwloc_topology_init(void *topology);

filch_memory __wrap_filch_memory_read_room(const char *given_root) {
  return __real_filch_memory_read_room(has_root ? root : given_root);
}

int __wrap_hwloc_topology_init(void *topology) {
  topologies_read++;
  return __real_hwloc_topology_init(topology);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* Null makes a directory. */
static void put(const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", root, name);
  FILE *const file = text != NULL ? fopen(path, "we") : NULL;
  cr_assert(text == NULL ? mkdir(path, 0700) == 0 : file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_root(void) { nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static void require_workers(void *count) {
  require_results(NULL);
  REQUIRE(filch_worker_count() == *(const size_t *)count);
}

Test(probing, strict_overcommit_limits_the_default_runtime, .fini = remove_root) {
  has_root = mkdtemp(root) != NULL;
  cr_assert(has_root);
  put("proc", NULL);
  put("proc/sys", NULL);
  put("proc/sys/vm", NULL);
  put("proc/sys/vm/admin_reserve_kbytes", "10000\n");
  put("proc/meminfo", "MemTotal:  9000000 kB\nCommitLimit:  4160000 kB\nCommitted_AS:  4000000 kB\n");
  use_default_workers("12");
  set_variable("FILCH_STACK_SIZE", "8M");
  put("proc/sys/vm/overcommit_memory", "0\n");
  cr_assert(passes_in_child(require_workers, &(size_t){12}));
  put("proc/sys/vm/overcommit_memory", "2\n");
  cr_assert(passes_in_child(require_workers, &(size_t){5})); /* A quarter is 36.6 MiB, and a thread takes nearly 9. */
  put("proc/meminfo", "CommitLimit:  4160000 kB\nCommitted_AS:  5000000 kB\n");
  cr_assert(passes_in_child(require_workers, &(size_t){1}));
}

Test(probing, a_runtime_of_one_worker_reads_no_topology) {
  const int cpu = nth_own_cpu(0);
  const filch_runtime_config configs[] = {
      {.workers = 1}, {.workers = 1, .pinning = FILCH_PIN_ON}, {.cpus = &cpu, .cpu_count = 1}};
  for (size_t i = 0; i < 3; i++) (void)run_with_config(configs[i], require_workers, &(size_t){1});
  keep_to_cpu(cpu);
  use_default_workers(NULL);
  require_workers(&(size_t){1});
  cr_assert_eq(topologies_read, 0);
  (void)run_with_config((filch_runtime_config){.workers = 2, .pinning = FILCH_PIN_ON}, require_workers, &(size_t){2});
  cr_assert_eq(topologies_read, 1);
}

static void use_two_hardware_threads_of(const char *machine) {
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 1});
  char description[256];
  (void)filch_runtime_describe(runtime, description, sizeof description);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
  if (count_cpus_of(0) < 2 || strstr(description, "quota of 1 CPU\n") != NULL) cr_skip_test("needs two CPUs");
  set_variable("HWLOC_SYNTHETIC", machine);
}

Test(probing, one_core_of_two_hardware_threads_gets_two_workers) {
  use_two_hardware_threads_of("core:1 pu:2");
  use_default_workers(NULL);
  require_workers(&(size_t){2});
  require_parallel_results(NULL);
}

Test(probing, the_variable_can_ask_for_every_hardware_thread) {
  use_two_hardware_threads_of("core:1 pu:2");
  use_default_workers(" All ");
  require_workers(&(size_t){2});
  char description[256];
  (void)filch_runtime_describe(NULL, description, sizeof description);
  cr_assert_not_null(strstr(description, "seat 1: CPU 1\n"), "%s", description);
}
