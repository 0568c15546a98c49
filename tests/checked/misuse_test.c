/* Each broken rule stops a child process with one line, which names the culprit and its source line. */
#include <criterion/criterion.h>
#include <filch/filch.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/latch.h"

static int *guilty_line;
#define GUILTY(statement)    \
  do {                       \
    *guilty_line = __LINE__; \
    statement;               \
  } while (0)

static void expect_stop(void (*misuse)(void), const char *rule, const char *culprit) {
  guilty_line = mmap(NULL, sizeof *guilty_line, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int ends[2];
  cr_assert_eq(pipe(ends), 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(50);
    dup2(ends[1], STDERR_FILENO);
    setenv("FILCH_WORKERS", "3", 1); /* NOLINT(concurrency-mt-unsafe): the child has one thread. */
    misuse();
    _exit(0);
  }
  close(ends[1]);
  char message[1000] = "";
  cr_assert_gt(read(ends[0], message, sizeof message - 1), 0, "%s went unnoticed", rule);
  int status = 0;
  cr_assert_eq(waitpid(child, &status, 0), child);
  cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  char site[500];
  snprintf(site, sizeof site, "%s at %s:%d", culprit, __FILE__, *guilty_line);
  cr_assert(strstr(message, rule) != NULL && strstr(message, site) != NULL, "%s", message);
  close(ends[0]);
}

static int twice(int n) { return 2 * n; }
FILCH_TASK(int, twice, int);

static void on_new_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, function, argument) == 0) pthread_join(thread, NULL);
}

/* ---- Whatever is forgotten, wherever it is forgotten ---- */

static void (*forget)(void);

__attribute__((noinline)) static void forget_sync(void) {
  filch_task(twice) task;
  GUILTY(filch_spawn(twice, &task, 1));
}

__attribute__((noinline)) static void forget_wait(void) {
  filch_group orphan;
  GUILTY(filch_group_init(&orphan));
}

static latch has_started = LATCH_CLOSED;

static void forgetful(void) {
  latch_open(&has_started);
  forget();
}
FILCH_VOID_TASK(forgetful);

static int forget_in_job(void *unused) {
  (void)unused;
  forget();
  return 0;
}

static void forget_in_callback(void *unused) { (void)forget_in_job(unused); }
static void do_nothing(void *unused) { (void)unused; }

static void forget_in_body(size_t begin, size_t end, void *unused) {
  if (begin < end) forget_in_callback(unused);
}

static void *forget_in_thread(void *unused) {
  (void)filch_worker_count();
  forget_in_callback(unused);
  return NULL;
}

static void in_own_task(void) {
  filch_task(forgetful) task;
  filch_spawn_if(false, forgetful, &task);
}

static void in_stolen_task(void) {
  filch_task(forgetful) task;
  filch_spawn(forgetful, &task);
  latch_wait(&has_started);
  filch_sync(forgetful, &task);
}

static void in_loop(void) { filch_parallel_for(0, 1, 1, forget_in_body, NULL); }
static void forget_at_index(int index) {
  if (index == 0) forgetful();
}
FILCH_LOOP(forget_at_index, int);
static int forget_in_term(int index) {
  forget_at_index(index);
  return index;
}
FILCH_REDUCTION(int, forget_in_term, FILCH_SUM, int);
static void in_typed_loop(void) { filch_for(forget_at_index, 0, 1); }
static void in_typed_reduction(void) { (void)filch_reduce(forget_in_term, 0, 1, 0); }
/* On one worker, the header folds it without the library. */
static void in_lone_reduction(void) {
  setenv("FILCH_WORKERS", "1", 1); /* NOLINT(concurrency-mt-unsafe): the child has one thread. */
  in_typed_reduction();
}
static void in_join(void) { filch_join(forget_in_callback, NULL, do_nothing, NULL); }
static void in_thread(void) { on_new_thread(forget_in_thread, NULL); }

static void in_group(void) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, forget_in_job, NULL, 0);
  filch_group_wait(&group, NULL);
}

static void in_pool(void) {
  filch_pool *pool = NULL;
  filch_pool_create(NULL, &pool);
  filch_pool_execute(pool, forget_in_job, NULL);
  filch_pool_destroy(pool);
}

static void before_exit(void) {
  forget();
  exit(0); /* NOLINT(concurrency-mt-unsafe): only this thread exits. */
}

static void expect_stop_everywhere(const char *rule, const char *culprit) {
  void (*const places[])(void) = {in_own_task,        in_stolen_task,    in_loop,    in_typed_loop,
                                  in_typed_reduction, in_lone_reduction, in_join,    in_thread,
                                  in_group,           in_pool,           before_exit};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) expect_stop(places[i], rule, culprit);
}

Test(checked, a_missing_sync) {
  forget = forget_sync;
  expect_stop_everywhere("missing sync", "twice");
}

Test(checked, a_group_that_is_never_waited_for) {
  forget = forget_wait;
  expect_stop_everywhere("missing wait", "&orphan");
}

/* ---- Dependent spawns ---- */

static filch_group dependent_group;

static int empty_task(void *unused) { return unused != NULL; }

static void *spawn_after_nothing(void *unused) {
  GUILTY(filch_group_spawn_after(&dependent_group, empty_task, NULL, 0, NULL, 0));
  return unused;
}

static void spawn_after_on_another_thread(void) {
  filch_group_init(&dependent_group);
  on_new_thread(spawn_after_nothing, NULL);
}

static int spawn_after_in_task(void *unused) { return spawn_after_nothing(unused) != NULL; }

static void spawn_after_in_own_task(void) {
  filch_group_init(&dependent_group);
  filch_group_spawn_after(&dependent_group, spawn_after_in_task, NULL, 0, NULL, 0);
  filch_group_wait(&dependent_group, NULL);
}

Test(checked, a_dependent_spawn_from_the_wrong_place) {
  expect_stop(spawn_after_on_another_thread, "did not initialise the group", "&dependent_group");
  expect_stop(spawn_after_in_own_task, "the group's own tasks", "&dependent_group");
}

/* ---- Syncs ---- */

static void sync_twice(void) {
  filch_task(twice) task;
  filch_spawn(twice, &task, 1);
  (void)filch_sync(twice, &task);
  GUILTY((void)filch_sync(twice, &task));
}

Test(checked, a_double_sync) { expect_stop(sync_twice, "double sync", "twice"); }

static void *sync_it(void *task) {
  GUILTY((void)filch_sync(twice, task));
  return NULL;
}

static void sync_elsewhere(void) {
  filch_task(twice) task;
  filch_spawn(twice, &task, 1);
  on_new_thread(sync_it, &task);
}

Test(checked, a_sync_from_another_thread) { expect_stop(sync_elsewhere, "another thread", "twice"); }

static void sync_in_callback(void *task) { (void)sync_it(task); }

static void sync_in_another_runtime(void) {
  filch_runtime *runtime = NULL;
  filch_runtime_create(&(filch_runtime_config){.workers = 2}, &runtime);
  filch_task(twice) task;
  filch_spawn(twice, &task, 1);
  filch_runtime_run(runtime, sync_in_callback, &task);
}

Test(checked, a_sync_in_another_runtime) { expect_stop(sync_in_another_runtime, "another runtime", "twice"); }

static void sync_a_copy(void) {
  filch_task(twice) task;
  filch_spawn(twice, &task, 1);
  filch_task(twice) copy = task;
  sync_it(&copy);
}

Test(checked, a_record_that_has_moved) { expect_stop(sync_a_copy, "moved record", "twice"); }

/* ---- Futures ---- */

static int succeed(void *unused) {
  (void)unused;
  return 0;
}

/* More futures come and go meanwhile, one of which would otherwise take its address. */
static filch_future *released_future(void) {
  filch_pool *pool = NULL;
  filch_future *futures[10];
  filch_pool_create(NULL, &pool);
  for (size_t i = 0; i < 10; i++) {
    filch_pool_submit(pool, succeed, NULL, &futures[i]);
    filch_future_wait(futures[i], NULL);
    if (i < 5) filch_future_release(futures[i]);
  }
  return futures[0];
}

static void wait_for_released(void) {
  filch_future *stale = released_future();
  GUILTY(filch_future_wait(stale, NULL));
}

static void release_twice(void) {
  filch_future *stale = released_future();
  GUILTY(filch_future_release(stale));
}

Test(checked, a_released_future) {
  expect_stop(wait_for_released, "released future", "stale");
  expect_stop(release_twice, "released future", "stale");
}

/* ---- The stack ---- */

static size_t frame_size;

static void descend(size_t depth);
FILCH_VOID_TASK(descend, size_t);

static void descend(size_t depth) {
  volatile char ballast[frame_size];
  ballast[0] = 1;
  if (depth == SIZE_MAX) return;
  filch_task(descend) task;
  GUILTY(filch_spawn(descend, &task, depth + 1); filch_sync(descend, &task));
  (void)ballast[0];
}

static void *descend_for_ever(void *unused) {
  descend(0);
  return unused;
}

static void overflow(void) { on_new_thread(descend_for_ever, NULL); }

Test(checked, a_stack_that_is_about_to_run_out_by_small_or_large_frames) {
  for (frame_size = 100; frame_size <= 100000; frame_size *= 1000) {
    expect_stop(overflow, "stack about to run out", "descend");
  }
}
