/* Spinning ends, and events that fall just as a thread goes to sleep still reach it. A lost one hangs the test. */
#include "runtime/platform/clock.h"
#include "runtime/scheduler/tuning.h"
#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(wake, .timeout = 120);

static void do_nothing(void *unused) { (void)unused; }

static void trickle(void *unused) {
  for (size_t job = 0; job < 20; job++) {
    run_stolen(job, do_nothing, unused);
    AWAIT(count_sleepers(NULL) == filch_worker_count() - 1);
  }
  AWAIT(workers_rest());
}

Test(wake, workers_sleep_between_tiny_jobs) { run_on_each_shape(2, trickle, NULL); }

static void block_until_joiner_rests(void *joiner) { AWAIT(threads_rest(joiner, 1)); }

Test(wake, the_caller_of_a_blocked_task_or_loop_sleeps) {
  use_default_workers("2");
  run_stolen_each_way(block_until_joiner_rests, &(pid_t){gettid()});
  cr_assert_geq(filch_counters_read(NULL).sleeps, WAYS);
}

/* ---- Delays that sweep across the moment at which a spin is given up ---- */

enum { STEPS = 150 };

static void delay(void *step) {
  const int64_t spin_ns = (size_t)step % 3 == 0 ? FILCH_CROWDED_SPIN_NS : FILCH_SPIN_NS;
  const int64_t end_ns = filch_clock_ns() + 2 * spin_ns * (int64_t)(size_t)step / STEPS;
  while (filch_clock_ns() < end_ns) continue;
}

static void delay_then_spawn(void *step) {
  delay(step);
  run_stolen((size_t)step, do_nothing, NULL);
}

/* Work arrives as a worker parks, a task ends as its joiner sleeps, and work arrives under a joiner as it sleeps. */
static void sweep_delays(void *unused) {
  (void)unused;
  for (size_t step = 0; step < STEPS; step++) {
    delay_then_spawn((void *)step);
    run_stolen(step, delay, (void *)step);
    run_stolen(step / 2, delay_then_spawn, (void *)step);
  }
}

Test(wake, work_and_its_end_arrive_as_threads_go_to_sleep) {
  static const filch_runtime_config shapes[] = {{.workers = 2}, {.workers = 2, .fenced = 1}, {.workers = 5}};
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    cr_assert_eq(run_with_config(shapes[i], sweep_delays, NULL).steals, 4UL * STEPS);
  }
}

static void work_then_delay(void *step) {
  run_stolen((size_t)step, do_nothing, NULL);
  delay(step);
}

Test(wake, shutdown_starts_as_workers_park) {
  for (size_t step = 0; step < STEPS; step++) {
    const filch_runtime_config config = {.workers = 2 + step % 2, .pinning = FILCH_PIN_OFF};
    cr_assert_eq(run_with_config(config, work_then_delay, (void *)step).steals, 1);
  }
}
