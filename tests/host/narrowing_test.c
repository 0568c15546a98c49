/* A process whose mask changes while it runs, and one that may not set masks at all. */
#include "tests/host/crowd.h"
#include "tests/host/sandbox.h"
#include "tests/support/cpus.h"

static void set_up(void) {
  skip_hwloc_plugins();
  use_default_workers("3");
  if (count_cpus_of(0) < 2) cr_skip_test("needs two CPUs");
}

TestSuite(narrowing, .init = set_up, .timeout = 60);

static void for_each_thread(void (*visit)(pid_t thread, const cpu_set_t *cpus), const cpu_set_t *cpus) {
  DIR *const directory = opendir("/proc/self/task");
  REQUIRE(directory != NULL);
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is private. */
  for (const struct dirent *entry = readdir(directory); entry != NULL; entry = readdir(directory)) {
    const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
    if (thread != 0) visit(thread, cpus);
  }
  closedir(directory);
}

static void set_cpus(pid_t thread, const cpu_set_t *cpus) { (void)sched_setaffinity(thread, sizeof *cpus, cpus); }

static void require_cpus_of(pid_t thread, const cpu_set_t *cpus) { REQUIRE(has_cpus(thread, cpus)); }

static void require_cpus(void *cpus) { require_cpus_of(0, cpus); }

/* Everything that sets a worker's mask, and what it starts. */
static void require_cpus_everywhere(void *cpus) {
  require_cpus(cpus);
  filch_call_with_host_masks(require_cpus, cpus);
  require_cpus(cpus);
  REQUIRE(passes_in_child(require_cpus, cpus));
}

typedef struct narrowing {
  filch_pool_config config;
  cpu_set_t cpus;
} narrowing;

static void narrow_and_grow(void *argument) {
  narrowing *const self = argument;
  filch_pool *const pool = make_pool(self->config);
  for_each_thread(set_cpus, &self->cpus); /* As `taskset -a -p` does. */
  run_crowd(pool, filch_pool_submit, 2, require_cpus_everywhere, &self->cpus);
  run_crowd(pool, filch_fiber_start, 2, require_cpus, &self->cpus);
  for_each_thread(require_cpus_of, &self->cpus);
}

Test(narrowing, later_threads_and_children_stay_inside_the_new_mask) {
  const int cpus[] = {nth_own_cpu(0), nth_own_cpu(1)};
  const filch_pool_config configs[] = {{.max_workers = 2},
                                       {.max_workers = 2, .pinning = FILCH_PIN_ON},
                                       {.max_workers = 2, .cpus = cpus, .cpu_count = 2},
                                       {.workers = 2, .cpus = cpus, .cpu_count = 2},
                                       {.workers = 2, .cpus = cpus, .cpu_count = 1, .pinning = FILCH_PIN_OFF}};
  for (size_t i = 0; i < 2 * sizeof configs / sizeof *configs; i++) {
    cr_assert(passes_in_child(narrow_and_grow, &(narrowing){configs[i / 2], set_of_cpu(cpus[i % 2])}), "%zu", i);
  }
}

Test(narrowing, a_mask_that_is_widened_again_is_followed_too) {
  cpu_set_t all = cpus_of(0);
  cpu_set_t one = set_of_cpu(nth_own_cpu(1));
  filch_pool *const pool = make_pool((filch_pool_config){.max_workers = 8});
  for_each_thread(set_cpus, &one);
  run_crowd(pool, filch_pool_submit, 2, require_cpus, &one);
  for_each_thread(set_cpus, &all);
  run_crowd(pool, filch_pool_submit, 8, require_cpus, &all);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

static _Thread_local bool is_bound;

/* As libgomp does with a thread that starts a parallel region. */
static void bind_to_main_thread(void *unused) {
  (void)unused;
  const cpu_set_t cpus = cpus_of(getpid());
  set_cpus(0, &cpus);
  is_bound = true;
}

static void require_cpus_unless_bound(void *cpus) {
  if (!is_bound) require_cpus(cpus);
}

Test(narrowing, jobs_that_openmp_binds_confine_no_other_thread) {
  cpu_set_t all = cpus_of(0);
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 2, .max_workers = 8});
  keep_to_cpu(nth_own_cpu(0));
  run_crowd(pool, filch_pool_submit, 2, bind_to_main_thread, NULL);
  run_crowd(pool, filch_pool_submit, 4, bind_to_main_thread, NULL);
  run_crowd(pool, filch_pool_submit, 8, require_cpus_unless_bound, &all);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

Test(narrowing, a_main_thread_that_pins_itself_confines_nobody) {
  cpu_set_t all = cpus_of(0);
  filch_pool *const pool = make_pool((filch_pool_config){.max_workers = 3});
  keep_to_cpu(nth_own_cpu(0));
  run_crowd(pool, filch_pool_submit, 3, require_cpus_everywhere, &all);
  run_crowd(pool, filch_fiber_start, 3, require_cpus, &all);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

static int two_cpus[2];

/* It stays until the destroyer, which sleeps between its looks, has had far more looks than it has patience. */
static void outstay_destroyer(size_t index, void *destroyer) {
  (void)index;
  const cpu_set_t seat = cpus_of(0);
  const cpu_set_t elsewhere = set_of_cpu(two_cpus[CPU_ISSET((size_t)two_cpus[0], &seat) != 0]);
  const pid_t thread = *(const pid_t *)destroyer;
  set_cpus(thread, &elsewhere);
  const uint64_t sleeps = thread_status_number(thread, "voluntary_ctxt_switches");
  AWAIT(thread_status_number(thread, "voluntary_ctxt_switches") > sleeps + 40);
  require_cpus_of(0, &seat);
}

Test(narrowing, a_slow_stop_hook_keeps_its_core) {
  for (size_t i = 0; i < 2; i++) two_cpus[i] = nth_own_cpu(i);
  const filch_runtime_config config = {
      .cpus = two_cpus, .cpu_count = 2, .on_worker_stop = outstay_destroyer, .hook_context = &(pid_t){gettid()}};
  filch_runtime *runtime = NULL;
  cr_assert_eq(filch_runtime_create(&config, &runtime), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

Test(narrowing, without_pinning_no_mask_is_ever_set) {
  cpu_set_t all = cpus_of(0);
  kill_for_system_call(SYS_sched_setaffinity);
  set_variable("FILCH_WORKERS", NULL); /* So hwloc reads the machine. */
  set_variable("FILCH_PIN", "off");
  run_on_every_worker(require_cpus_everywhere, &all);
  filch_pool *const pools[] = {make_pool((filch_pool_config){0}), make_pool((filch_pool_config){.max_workers = 3})};
  for (size_t i = 0; i < 2; i++) {
    run_crowd(pools[i], filch_pool_submit, 1 + 2 * (unsigned)i, require_cpus_everywhere, &all);
    run_crowd(pools[i], filch_fiber_start, 1, require_cpus_everywhere, &all);
    cr_assert_eq(filch_pool_destroy(pools[i]), FILCH_OK);
  }
}
