/* A CPU mask, a single CPU, a quota, and a kernel that will not bind. */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

#include "tests/host/sandbox.h"
#include "tests/host/ways.h"
#include "tests/support/cpus.h"
#include "tests/support/runtimes.h"

TestSuite(cpu_limits, .timeout = 60);

static int keep_to_last_cpu(void) {
  const int last = nth_own_cpu(count_cpus_of(0) - 1);
  keep_to_cpu(last);
  return last;
}

Test(cpu_limits, one_cpu_means_no_threads) {
  use_default_workers(NULL);
  (void)keep_to_last_cpu();
  require_results(NULL);
  cr_assert_eq(filch_worker_count(), 1);
  cr_assert_eq(count_worker_threads(), 0);
}

static void require_only_cpu(void *cpu) { REQUIRE(has_only_cpu(0, *(const int *)cpu)); }

static void work_on_one_cpu(void *cpu) {
  require_parallel_results(NULL);
  run_on_every_worker(require_only_cpu, cpu);
  cr_assert_eq(fib(24), 46368);
}

Test(cpu_limits, many_workers_finish_on_one_cpu_and_never_leave_it) {
  int cpu = keep_to_last_cpu();
  run_on_each_shape(2, work_on_one_cpu, &cpu);
  (void)run_with_config((filch_runtime_config){.workers = 4, .pinning = FILCH_PIN_ON}, work_on_one_cpu, &cpu);
  use_default_workers("4");
  set_variable("FILCH_PIN", "on");
  work_on_one_cpu(&cpu);
}

Test(cpu_limits, a_listed_cpu_outside_the_mask_is_refused) {
  const int first = nth_own_cpu(0);
  if (keep_to_last_cpu() == first) cr_skip_test("needs two CPUs");
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create(&(filch_runtime_config){.cpus = &first, .cpu_count = 1}, &runtime), FILCH_BAD_CPU);
}

static void require_cpus(void *cpus) { REQUIRE(has_cpus(0, cpus)); }

static void *start_from_a_pinned_thread(void *unused) {
  (void)keep_to_last_cpu();
  require_parallel_results(unused);
  return NULL;
}

Test(cpu_limits, a_pinned_first_user_does_not_narrow_the_runtime) {
  use_default_workers("3");
  set_variable("FILCH_PIN", "off");
  pthread_join(start_thread(start_from_a_pinned_thread, NULL), NULL);
  cpu_set_t all = cpus_of(0);
  run_on_every_worker(require_cpus, &all);
}

Test(cpu_limits, a_failed_bind_runs_unpinned) {
  refuse_system_call(SYS_sched_setaffinity, EPERM);
  use_default_workers("3");
  set_variable("FILCH_PIN", "on");
  require_parallel_results(NULL);
  cpu_set_t all = cpus_of(0);
  run_on_every_worker(require_cpus, &all);
}

/* ---- Quotas, read from a tree that the test makes ---- */

static char root[] = P_tmpdir "/filch-quota-XXXXXX";
static bool has_root;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
bool __real_filch_cgroup_read_quota(const char *given_root, uint32_t *quota);
bool __wrap_filch_cgroup_read_quota(const char *given_root, uint32_t *quota) {
  return __real_filch_cgroup_read_quota(has_root ? root : given_root, quota);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void put_file(const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = strchr(path + sizeof root, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    cr_assert(mkdir(path, 0700) == 0 || errno == EEXIST);
    *slash = '/';
  }
  FILE *const file = fopen(path, "we");
  cr_assert(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void make_root(void) {
  has_root = mkdtemp(root) != NULL;
  cr_assert(has_root);
  put_file("proc/self/mountinfo",
           "30 1 0:26 / /v2 rw - cgroup2 cgroup2 rw\n31 1 0:27 / /v1 rw - cgroup cgroup rw,cpu,cpuacct\n");
  use_default_workers(NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_root(void) { nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

static void note_worker_count(void *count) {
  require_results(NULL);
  *(size_t *)count = filch_worker_count();
}

static size_t workers_for(size_t requested) {
  size_t count = 0;
  (void)run_on_workers(requested, note_worker_count, &count);
  return count;
}

Test(cpu_limits, the_size_is_the_tighter_of_mask_and_quota, .init = make_root, .fini = remove_root) {
  put_file("proc/self/cgroup", "0::/pod/app\n");
  put_file("v2/pod/app/cpu.max", "max 100000\n");
  const size_t cores = workers_for(0);
  put_file("v2/pod/cpu.max", "50000 100000\n");
  cr_assert_eq(workers_for(0), 1);
  cr_assert_eq(workers_for(3), 3);
  put_file("v2/pod/cpu.max", "150000 100000\n");
  cr_assert_eq(workers_for(0), cores < 2 ? cores : 2);
  (void)keep_to_last_cpu();
  cr_assert_eq(workers_for(0), 1);
}

Test(cpu_limits, the_default_runtime_obeys_a_v1_quota, .init = make_root, .fini = remove_root) {
  put_file("proc/self/cgroup", "4:cpu,cpuacct:/pod/app\n");
  put_file("v1/pod/cpu.cfs_quota_us", "100000\n");
  put_file("v1/pod/cpu.cfs_period_us", "100000\n");
  require_results(NULL);
  cr_assert_eq(filch_worker_count(), 1);
  char description[4096];
  (void)filch_runtime_describe(NULL, description, sizeof description);
  cr_assert_not_null(strstr(description, "quota of 1 CPU"));
}
