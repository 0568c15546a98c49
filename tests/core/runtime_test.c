/* The life of explicit runtimes. */
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(runtime, .timeout = 60);

static void note_worker_count(void *count) {
  meet_every_worker(NULL);
  *(size_t *)count = fib_works() ? filch_worker_count() : 0;
}

static size_t workers_at_work(filch_runtime *runtime) {
  size_t count = 0;
  return filch_runtime_run(runtime, note_worker_count, &count) == FILCH_OK ? count : 0;
}

Test(runtime, has_one_thread_fewer_than_workers_and_leaves_the_default_unstarted) {
  use_default_workers("8");
  for (size_t workers = 1; workers <= 5; workers++) {
    filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = workers});
    cr_assert_eq(workers_at_work(runtime), workers);
    cr_assert_eq(count_worker_threads(), workers - 1);
    cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
    AWAIT(count_worker_threads() == 0);
  }
}

static void *use_repeatedly(void *runtime) {
  size_t count = workers_at_work(runtime);
  for (uint32_t round = 0; round < 10; round++) count = workers_at_work(runtime) == count ? count : 0;
  return (void *)count;
}

Test(runtime, many_work_at_once) {
  enum { COUNT = 24 };
  filch_runtime *runtimes[COUNT];
  pthread_t users[COUNT];
  for (size_t i = 0; i < COUNT; i++) {
    runtimes[i] = create_runtime((filch_runtime_config){.workers = 1 + i % 4, .fenced = i % 3 == 0});
    cr_assert_eq(pthread_create(&users[i], NULL, use_repeatedly, runtimes[i]), 0);
  }
  for (size_t i = 0; i < COUNT; i++) {
    void *count = NULL;
    pthread_join(users[i], &count);
    cr_assert_eq((size_t)count, 1 + i % 4);
    cr_assert_eq(filch_runtime_destroy(runtimes[i]), FILCH_OK);
  }
}

/* ---- Nesting ---- */

/* Enters each runtime of a list in turn, with spawns outstanding in each. Runtime k has k + 2 workers. */
typedef struct tour {
  filch_runtime *const *runtimes;
  const char *stops; /* 'A' is runtime 0. A small letter is entered from a stolen task. */
  bool is_right;
} tour;

static void go_on(void *context);

static size_t runtime_of_stop(char stop) { return (size_t)(stop >= 'a' ? stop - 'a' : stop - 'A'); }

static void enter_next(void *context) {
  tour *const trip = context;
  if (filch_runtime_run(trip->runtimes[runtime_of_stop(trip->stops[0])], go_on, trip) != FILCH_OK) abort();
}

static void go_on(void *context) {
  tour *const trip = context;
  const size_t workers = runtime_of_stop(trip->stops[0]) + 2;
  const size_t slot = filch_slot();
  filch_task(fib) outstanding[3];
  for (int32_t i = 0; i < 3; i++) filch_spawn(fib, &outstanding[i], 10 + i);
  tour rest = {trip->runtimes, trip->stops + 1, true};
  if (rest.stops[0] >= 'a') {
    run_on_thief(enter_next, &rest);
  } else if (rest.stops[0] != '\0') {
    enter_next(&rest);
  }
  int64_t sum = 0;
  for (int32_t i = 0; i < 3; i++) sum += filch_sync(fib, &outstanding[i]);
  trip->is_right = rest.is_right && sum == 55 + 89 + 144 && filch_worker_count() == workers && filch_slot() == slot;
}

Test(runtime, calls_nest_and_return_to_where_they_were) {
  use_default_workers("5");
  filch_runtime *const runtimes[] = {create_runtime((filch_runtime_config){.workers = 2}),
                                     create_runtime((filch_runtime_config){.workers = 3})};
  static const char *const tours[] = {"AA", "ABA", "ABABAB", "AbA", "Aba", "BaB", "Bb"};
  for (size_t i = 0; i < 20 * (sizeof tours / sizeof *tours); i++) {
    filch_task(fib) outside;
    filch_spawn(fib, &outside, 10);
    tour trip = {runtimes, tours[i / 20], false};
    enter_next(&trip);
    cr_assert(trip.is_right, "%s", trip.stops);
    cr_assert_eq(filch_sync(fib, &outside), 55);
    cr_assert_eq(filch_worker_count(), 5);
  }
  for (size_t i = 0; i < 2; i++) cr_assert_eq(filch_runtime_destroy(runtimes[i]), FILCH_OK);
}

static void live_and_die(void *count) {
  filch_runtime *runtime = NULL;
  if (filch_runtime_create(&(filch_runtime_config){.workers = 3}, &runtime) != FILCH_OK) return;
  const size_t workers = workers_at_work(runtime);
  if (filch_runtime_destroy(runtime) == FILCH_OK) *(size_t *)count = workers;
}

Test(runtime, can_live_and_die_inside_a_task) {
  use_default_workers("2");
  size_t count = 0;
  run_on_thief(live_and_die, &count);
  cr_assert_eq(count, 3);
}

/* ---- Destruction ---- */

typedef struct attempt {
  filch_runtime *runtime;
  filch_status status;
} attempt;

static void try_to_destroy(void *context) {
  attempt *const destruction = context;
  destruction->status = filch_runtime_destroy(destruction->runtime);
}

static void *try_from_outside(void *context) {
  try_to_destroy(context);
  return NULL;
}

static void try_from_everywhere(void *runtime) {
  attempt tries[4] = {{runtime, FILCH_OK}, {runtime, FILCH_OK}, {runtime, FILCH_OK}, {runtime, FILCH_OK}};
  try_to_destroy(&tries[0]);
  run_on_thief(try_to_destroy, &tries[1]);
  (void)run_on_workers(1, try_to_destroy, &tries[2]);
  pthread_t outsider;
  cr_assert_eq(pthread_create(&outsider, NULL, try_from_outside, &tries[3]), 0);
  pthread_join(outsider, NULL);
  for (size_t i = 0; i < 4; i++) cr_assert_eq(tries[i].status, FILCH_IN_USE, "attempt %zu", i);
}

Test(runtime, is_not_destroyed_while_in_use) {
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 2});
  cr_assert_eq(filch_runtime_run(runtime, try_from_everywhere, runtime), FILCH_OK);
  cr_assert_eq(workers_at_work(runtime), 2);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}

/* ---- Hooks ---- */

enum { HOOKED_WORKERS = 5 };

typedef struct hook_log {
  uint32_t starts[HOOKED_WORKERS], tasks[HOOKED_WORKERS], stops[HOOKED_WORKERS];
} hook_log;

static _Thread_local uint32_t stage; /* Each event counts only if it comes in its turn on its thread. */

static void log_start(size_t index, void *log) {
  if (stage++ == 0 && index == filch_worker_index()) ((hook_log *)log)->starts[index]++;
}

static void log_task(void *log) {
  if (stage++ == 1) ((hook_log *)log)->tasks[filch_worker_index()]++;
}

static void log_stop(size_t index, void *log) {
  if (stage++ == 2 && index == filch_worker_index()) ((hook_log *)log)->stops[index]++;
}

static void log_on_every_worker(void *log) { run_on_every_worker(log_task, log); }

Test(runtime, hooks_bracket_the_work_of_each_thread_but_the_caller) {
  static hook_log log;
  const filch_runtime_config config = {
      .workers = HOOKED_WORKERS, .on_worker_start = log_start, .on_worker_stop = log_stop, .hook_context = &log};
  (void)run_with_config(config, log_on_every_worker, &log);
  for (size_t i = 0; i < HOOKED_WORKERS; i++) {
    cr_assert(log.starts[i] == (i > 0) && log.tasks[i] == (i > 0) && log.stops[i] == (i > 0), "worker %zu", i);
  }
}

static void spawn_in_hook(size_t index, void *successes) {
  (void)index;
  if (fib_works() && filch_worker_count() == HOOKED_WORKERS) {
    atomic_fetch_add_explicit((_Atomic uint32_t *)successes, 1, memory_order_relaxed);
  }
}

Test(runtime, hooks_may_spawn_and_run_even_if_it_is_destroyed_at_once) {
  for (uint32_t round = 0; round < 20; round++) {
    _Atomic uint32_t successes = 0;
    const filch_runtime_config config = {.workers = HOOKED_WORKERS,
                                         .on_worker_start = spawn_in_hook,
                                         .on_worker_stop = spawn_in_hook,
                                         .hook_context = &successes};
    cr_assert_eq(filch_runtime_destroy(create_runtime(config)), FILCH_OK);
    cr_assert_eq(atomic_load_explicit(&successes, memory_order_relaxed), 2 * (HOOKED_WORKERS - 1));
  }
}
