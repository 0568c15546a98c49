/* Outside threads that come, go, and keep each other company. */
#include "tests/host/footprint.h"
#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(callers, .timeout = 120);

enum { WAVE = 4 };

static void *work_briefly(void *way) {
  require_results(NULL);
  run_stolen((size_t)way, require_results, NULL);
  REQUIRE(filch_slot() < filch_worker_count() + WAVE);
  return NULL;
}

static void send_waves(size_t count) {
  for (size_t wave = 0; wave < count; wave++) {
    pthread_t threads[WAVE];
    for (size_t i = 0; i < WAVE; i++) threads[i] = start_thread(work_briefly, (void *)i);
    for (size_t i = 0; i < WAVE; i++) pthread_join(threads[i], NULL);
  }
}

Test(callers, hundreds_of_short_lived_threads_leave_nothing_behind) {
  use_default_workers("3");
  send_waves(10);
  const footprint before = measure_footprint();
  send_waves(100);
  require_no_growth(before, 100UL * WAVE);
  cr_assert_eq(count_worker_threads(), 2);
}

static void run_briefly_in_new_runtimes(size_t count) {
  for (size_t i = 0; i < count; i++) {
    filch_runtime *runtime = NULL;
    REQUIRE(filch_runtime_create(&(filch_runtime_config){.workers = 2, .pinning = FILCH_PIN_OFF}, &runtime) ==
            FILCH_OK);
    REQUIRE(filch_runtime_run(runtime, require_parallel_results, NULL) == FILCH_OK);
    REQUIRE(filch_runtime_destroy(runtime) == FILCH_OK);
  }
}

Test(callers, workers_that_have_called_loops_leave_nothing_behind) {
  run_briefly_in_new_runtimes(10);
  const footprint before = measure_footprint();
  run_briefly_in_new_runtimes(50);
  require_no_growth(before, 50);
}

/* ---- Thread-local destructors, whose order follows that in which their keys were made ---- */

static pthread_key_t keys[2];
static _Atomic uint32_t destructions;

/* The second key's comes back in the next round, which is after the library's. */
static void destroy_with_work(void *value) {
  require_results(NULL);
  if (value == &keys[1] && pthread_setspecific(keys[1], &destructions) == 0) return;
  atomic_fetch_add_explicit(&destructions, 1, memory_order_relaxed);
}

static void arm_destructors(void *unused) {
  (void)unused;
  for (size_t i = 0; i < 2; i++) pthread_setspecific(keys[i], &keys[i]);
}

static void *end_with_destructors(void *works_first) {
  if (works_first != NULL) require_results(NULL);
  arm_destructors(NULL);
  return NULL;
}

static void arm_a_worker(void *unused) { run_on_thief(arm_destructors, unused); }

Test(callers, thread_local_destructors_may_spawn_before_and_after_ours) {
  use_default_workers("3");
  cr_assert_eq(pthread_key_create(&keys[0], destroy_with_work), 0);
  meet_every_worker(NULL);
  cr_assert_eq(pthread_key_create(&keys[1], destroy_with_work), 0);
  for (size_t i = 0; i < 20; i++) pthread_join(start_thread(end_with_destructors, i % 2 == 0 ? keys : NULL), NULL);
  (void)run_on_workers(2, arm_a_worker, NULL);
  cr_assert_eq(atomic_load_explicit(&destructions, memory_order_relaxed), 2 * (20 + 1));
  send_waves(1); /* No place was left taken. */
}

/* ---- Short work beside long ---- */

static latch long_work_may_end = LATCH_CLOSED;
static _Atomic size_t long_pieces_begun;
static _Thread_local bool is_short_caller;

static void long_piece(void *unused) {
  (void)unused;
  REQUIRE(!is_short_caller);
  atomic_fetch_add_explicit(&long_pieces_begun, 1, memory_order_relaxed);
  latch_wait(&long_work_may_end);
}

static void long_body(size_t begin, size_t end, void *unused) {
  for (size_t i = begin; i < end; i++) long_piece(unused);
}

static void *run_long_loop(void *unused) {
  filch_parallel_for(0, 1000, FILCH_AUTO_GRAIN, long_body, unused);
  return NULL;
}

static void fan_out(void *height) {
  void *const below = (void *)((size_t)height - 1);
  if (height == NULL) {
    long_piece(NULL);
  } else {
    filch_join(fan_out, below, fan_out, below);
  }
}

static void *run_long_tasks(void *unused) {
  fan_out((void *)8);
  return unused;
}

/* Every worker is held by the long work, and plenty more of it is queued. */
static void finish_beside(void *(*long_work)(void *)) {
  use_default_workers("4");
  is_short_caller = true;
  const pthread_t other = start_thread(long_work, NULL);
  AWAIT(atomic_load_explicit(&long_pieces_begun, memory_order_relaxed) == 4);
  for (uint32_t round = 0; round < 10; round++) require_results(NULL);
  cr_assert_eq(atomic_load_explicit(&long_pieces_begun, memory_order_relaxed), 4);
  latch_open(&long_work_may_end);
  pthread_join(other, NULL);
}

Test(callers, short_work_finishes_during_anothers_long_loop) { finish_beside(run_long_loop); }
Test(callers, short_work_finishes_during_anothers_long_tasks) { finish_beside(run_long_tasks); }

static void use_library_at_thread_end(void *unused) {
  REQUIRE(filch_slot() < filch_slot_count());
  require_parallel_results(unused);
}

static void *set_key_and_work(void *key) {
  REQUIRE(pthread_setspecific(*(pthread_key_t *)key, key) == 0);
  require_results(NULL);
  return NULL;
}

Test(callers, a_thread_keeps_its_slot_through_its_own_destructors) {
  use_default_workers("2");
  require_results(NULL);
  pthread_key_t key;
  cr_assert_eq(pthread_key_create(&key, use_library_at_thread_end), 0);
  cr_assert_eq(pthread_join(start_thread(set_key_and_work, &key), NULL), 0);
}
