/* The nice value and scheduling policy of the library's threads, whoever starts them. */
#include <criterion/criterion.h>
#include <errno.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "tests/host/crowd.h"
#include "tests/host/sandbox.h"
#include "tests/support/cpus.h"

typedef struct priority {
  int policy, nice;
} priority;

static const priority backgrounds[] = {{SCHED_OTHER, 19}, {SCHED_IDLE, 0}, {SCHED_BATCH, 0}, {SCHED_BATCH, 19}};
enum { BACKGROUNDS = sizeof backgrounds / sizeof *backgrounds, MOST_THREADS = 64 };

static priority foreground;

static priority priority_of(pid_t thread) {
  return (priority){sched_getscheduler(thread), getpriority(PRIO_PROCESS, (id_t)thread)};
}

static bool has_priority(pid_t thread, priority expected) {
  return priority_of(thread).policy == expected.policy && priority_of(thread).nice == expected.nice;
}

static void require_priority(void *expected) { REQUIRE(has_priority(0, *(const priority *)expected)); }

static bool take_priority(priority wanted) {
  const struct sched_param parameters = {.sched_priority = wanted.policy == SCHED_FIFO};
  return (wanted.nice == 0 || setpriority(PRIO_PROCESS, 0, wanted.nice) == 0) &&
         sched_setscheduler(0, wanted.policy, &parameters) == 0;
}

/* For this thread and those that it starts. */
static void drop_privileges(void) {
  struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  REQUIRE(syscall(SYS_capset, &header, none) == 0 && setrlimit(RLIMIT_NICE, &(struct rlimit){0}) == 0);
}

static void set_up(void) {
  skip_hwloc_plugins();
  use_default_workers("3");
  foreground = priority_of(0);
  if (foreground.policy != SCHED_OTHER || foreground.nice < 0 || foreground.nice > 10) {
    cr_skip_test("needs an ordinary priority");
  }
}

TestSuite(priority, .init = set_up, .timeout = 60);

typedef struct errand {
  priority priority;
  filch_function function;
  void *context;
} errand;

static void *run_errand(void *argument) {
  const errand *const self = argument;
  REQUIRE(take_priority(self->priority));
  drop_privileges();
  self->function(self->context);
  return NULL;
}

/* It keeps its privileges. */
static void *run_reniced_errand(void *argument) {
  const errand *const self = argument;
  REQUIRE(take_priority(self->priority) && setpriority(PRIO_PROCESS, 0, self->priority.nice) == 0);
  self->function(self->context);
  return NULL;
}

static void run_unprivileged_at(priority wanted, filch_function function, void *context) {
  pthread_join(start_thread(run_errand, &(errand){wanted, function, context}), NULL);
}

static void require_on_every_worker(void *expected) { run_on_every_worker(require_priority, expected); }

static void await_threads(size_t count, priority expected) {
  pid_t threads[MOST_THREADS];
  AWAIT(list_worker_threads(threads, MOST_THREADS) == count);
  for (size_t i = 0; i < count; i++) REQUIRE(has_priority(threads[i], expected));
}

static void start_in_background_then_work(void *background) {
  drop_privileges();
  run_unprivileged_at(*(const priority *)background, meet_every_worker, NULL);
  require_on_every_worker(&foreground);
  require_parallel_results(NULL);
  await_threads(filch_worker_count() - 1, foreground);
}

Test(priority, foreground_work_never_meets_the_threads_of_a_background_first_caller) {
  for (size_t i = 0; i < BACKGROUNDS; i++) {
    cr_assert(passes_in_child(start_in_background_then_work, (void *)&backgrounds[i]), "%zu", i);
  }
}

Test(priority, nor_those_that_its_workers_started) {
  use_default_workers("24");
  start_in_background_then_work((void *)&backgrounds[0]);
}

static latch is_blocked = LATCH_CLOSED, may_end = LATCH_CLOSED;

static void block(void *unused) {
  (void)unused;
  occupy_thief(&is_blocked, &may_end);
}

static void block_a_thief(void *unused) { run_on_thief(block, unused); }

Test(priority, a_worker_that_is_busy_in_the_background_is_replaced_when_it_is_done) {
  drop_privileges();
  errand blocker = {backgrounds[0], block_a_thief, NULL};
  const pthread_t thread = start_thread(run_errand, &blocker);
  latch_wait(&is_blocked);
  priority middle = {SCHED_OTHER, 15};
  run_unprivileged_at(middle, require_results, NULL);
  run_on_thief(require_priority, &foreground);
  latch_open(&may_end);
  pthread_join(thread, NULL);
  require_on_every_worker(&foreground);
  await_threads(2, foreground);
}

static void block_every_worker(void *unused) { run_on_every_worker(block, unused); }

static void require_cpus(void *cpus) { REQUIRE(has_cpus(0, cpus)); }

static void require_cpus_of_new_pool(void *cpus) {
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 1});
  run_crowd(pool, filch_pool_submit, 1, require_cpus, cpus);
  REQUIRE(filch_pool_destroy(pool) == FILCH_OK);
}

Test(priority, the_replacements_follow_a_narrowed_mask) {
  if (count_cpus_of(0) < 2) cr_skip_test("needs two CPUs");
  set_variable("FILCH_PIN", "off");
  drop_privileges();
  errand blocker = {backgrounds[0], block_every_worker, NULL};
  const pthread_t thread = start_thread(run_errand, &blocker);
  latch_wait(&is_blocked);
  require_results(NULL);
  latch_open(&may_end);
  pthread_join(thread, NULL);
  require_on_every_worker(&foreground);
  cpu_set_t one = set_of_cpu(nth_own_cpu(1));
  pid_t threads[3] = {gettid()};
  AWAIT(list_worker_threads(&threads[1], 2) == 2);
  for (size_t i = 0; i < 3; i++) REQUIRE(sched_setaffinity(threads[i], sizeof one, &one) == 0);
  run_on_thief(require_cpus_of_new_pool, &one);
}

static void work_without_new_threads(void *unused) {
  filter_system_call(SYS_clone, SECCOMP_RET_ERRNO | EAGAIN, 0);
  filter_system_call(SYS_clone3, SECCOMP_RET_ERRNO | EAGAIN, 0);
  require_results(unused);
}

Test(priority, if_no_replacement_can_be_started_the_next_caller_tries_again) {
  drop_privileges();
  run_unprivileged_at(backgrounds[0], meet_every_worker, NULL);
  run_unprivileged_at(foreground, work_without_new_threads, NULL);
  await_threads(0, foreground);
  require_results(NULL);
  cr_assert_eq(count_worker_threads(), 2);
  require_on_every_worker(&foreground);
}

static void use_and_require_threads(void *expected) {
  (void)filch_runtime_describe(NULL, NULL, 0);
  await_threads(2, *(const priority *)expected);
}

static void try_real_time(void *unused) {
  (void)unused;
  if (!take_priority((priority){SCHED_FIFO, 0})) _exit(1);
}

Test(priority, a_real_time_first_caller_starts_ordinary_workers) {
  if (!passes_in_child(try_real_time, NULL)) cr_skip_test("needs real-time scheduling");
  run_unprivileged_at((priority){SCHED_FIFO, 0}, use_and_require_threads, &foreground);
}

static void call_at_ordinary_priority(void *main_priority) {
  REQUIRE(take_priority(*(const priority *)main_priority));
  pthread_join(start_thread(run_reniced_errand, &(errand){foreground, use_and_require_threads, &foreground}), NULL);
}

Test(priority, an_urgent_main_thread_does_not_raise_the_workers_of_an_ordinary_caller) {
  if (!passes_in_child(try_real_time, NULL)) cr_skip_test("needs real-time scheduling");
  foreground.nice = 0;
  cr_assert(passes_in_child(call_at_ordinary_priority, &(priority){SCHED_FIFO, 0}));
  cr_assert(passes_in_child(call_at_ordinary_priority, &(priority){SCHED_OTHER, -5}));
}

static void keep_the_same_threads(void *background) {
  REQUIRE(take_priority(*(const priority *)background));
  priority whole = priority_of(0);
  require_on_every_worker(&whole);
  pid_t before[2];
  pid_t after[2];
  REQUIRE(list_worker_threads(before, 2) == 2);
  for (int caller = 0; caller < 3; caller++) run_unprivileged_at(whole, require_on_every_worker, &whole);
  REQUIRE(list_worker_threads(after, 2) == 2 && memcmp(before, after, sizeof before) == 0);
}

Test(priority, a_process_that_is_in_the_background_as_a_whole_stays_there) {
  for (size_t i = 0; i < BACKGROUNDS; i++) {
    cr_assert(passes_in_child(keep_the_same_threads, (void *)&backgrounds[i]), "%zu", i);
  }
}

static void fill_with_jobs(void *pool) { run_crowd(pool, filch_pool_submit, 4, require_priority, &foreground); }

static void run_fiber(void *pool) { run_crowd(pool, filch_fiber_start, 1, require_priority, &foreground); }

static void grow_from_background(void *background) {
  drop_privileges();
  const filch_pool_config configs[] = {{.max_workers = 4}, {.workers = 4, .lazy_start = 1}, {.workers = 4}};
  for (size_t i = 0; i < sizeof configs / sizeof *configs; i++) {
    filch_pool *const pool = make_pool(configs[i]);
    run_unprivileged_at(*(const priority *)background, fill_with_jobs, pool);
    run_unprivileged_at(*(const priority *)background, run_fiber, pool);
    run_crowd(pool, filch_fiber_start, 4, require_priority, &foreground);
    await_threads(4 + 1 + 4, foreground); /* The workers, the reactor and the carriers. */
    REQUIRE(filch_pool_destroy(pool) == FILCH_OK);
    AWAIT(count_worker_threads() == 0);
  }
}

Test(priority, a_background_submitter_lowers_no_thread_of_a_pool) {
  for (size_t i = 0; i < BACKGROUNDS; i++) {
    cr_assert(passes_in_child(grow_from_background, (void *)&backgrounds[i]), "%zu", i);
  }
}

static void configure_fibers(void *pool) { REQUIRE(filch_fiber_configure(pool, NULL) == FILCH_OK); }

Test(priority, a_pool_may_end_before_any_worker_has_seen_its_fibers) {
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 1});
  run_unprivileged_at(backgrounds[0], configure_fibers, pool);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  AWAIT(count_worker_threads() == 0);
}

static void make_elastic_pool(void *pool) { *(filch_pool **)pool = make_pool((filch_pool_config){.max_workers = 4}); }

Test(priority, a_pool_that_was_made_in_the_background_grows_there) {
  filch_pool *pool = NULL;
  run_unprivileged_at(backgrounds[0], make_elastic_pool, (void *)&pool);
  run_crowd(pool, filch_pool_submit, 4, require_priority, (void *)&backgrounds[0]);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}
