/* A broadcast's shares reach their own workers, and other threads when those workers cannot come. */
#include <string.h>

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/broadcast.h"
#include "tests/support/check.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"
#include "tests/wakeups/race_points.h"

TestSuite(broadcast, .timeout = 60);

enum { MOST_SHARES = 64 };

typedef struct outcome {
  _Atomic uint32_t runs[MOST_SHARES];
  size_t worker_of[MOST_SHARES];
  void (*act)(uint32_t share);
} outcome;

static uint64_t note_share(void *argument, uint32_t share) {
  outcome *const seen = argument;
  seen->runs[share]++;
  seen->worker_of[share] = filch_worker_index();
  if (seen->act != NULL) seen->act(share);
  return share;
}

static outcome send_shares(uint32_t shares, void (*act)(uint32_t share)) {
  outcome seen = {.act = act};
  uint64_t cost = 0;
  CHECK(filch_broadcast_run(filch_current_member(), shares, note_share, &seen, &cost));
  CHECK(cost == (uint64_t)shares * (shares - 1) / 2);
  for (uint32_t share = 0; share < MOST_SHARES; share++) CHECK(seen.runs[share] == (share < shares));
  return seen;
}

static void send_every_count(void *unused) {
  (void)unused;
  for (uint32_t shares = 2; shares <= filch_worker_count(); shares++) (void)send_shares(shares, NULL);
}

Test(broadcast, each_share_runs_once_and_the_costs_add_up) { run_on_each_shape(2, send_every_count, NULL); }

static pthread_barrier_t all_are_here;

static void meet(uint32_t share) {
  (void)share;
  pthread_barrier_wait(&all_are_here);
}

static void send_to_sleepers(void *unused) {
  (void)unused;
  const uint32_t workers = (uint32_t)filch_worker_count();
  pthread_barrier_init(&all_are_here, NULL, workers);
  for (int call = 0; call < 3; call++) {
    AWAIT(count_sleepers(NULL) == workers - 1);
    const outcome seen = send_shares(workers, meet);
    for (uint32_t share = 0; share < workers; share++) cr_assert_eq(seen.worker_of[share], share);
  }
}

Test(broadcast, wakes_every_worker_for_its_own_share) { run_on_each_shape(2, send_to_sleepers, NULL); }

/* ---- A worker that has seen its share, and loses its CPU before it claims it ---- */

static latch is_held = LATCH_CLOSED, may_go_on = LATCH_CLOSED, share_one_ran = LATCH_CLOSED;

static void hold_worker_one(const char *name) {
  if (strcmp(name, "broadcast: about to claim") != 0 || filch_worker_index() != 1) return;
  latch_open(&is_held);
  latch_wait(&may_go_on);
}

static void await_the_hold(uint32_t share) {
  if (share == 0) latch_wait(&is_held);
}

static void send_past_a_held_worker(void *unused) {
  (void)unused;
  cr_assert_eq(send_shares(2, await_the_hold).worker_of[1], 0);
  cr_assert_eq(send_shares(2, NULL).worker_of[1], 0);
  latch_open(&may_go_on); /* Its claim is now two broadcasts old. */
  pthread_barrier_init(&all_are_here, NULL, 2);
  cr_assert_eq(send_shares(2, meet).worker_of[1], 1);
}

Test(broadcast, the_sender_takes_the_share_of_a_worker_that_is_off_its_cpu) {
  on_race_point = hold_worker_one;
  (void)run_on_workers(2, send_past_a_held_worker, NULL);
}

/* ---- A worker that is busy with another caller's task ---- */

static filch_runtime *shared_runtime;
static latch worker_is_busy = LATCH_CLOSED, may_release_worker = LATCH_CLOSED;
static size_t busy_worker;

static void keep_worker_busy(void *unused) {
  (void)unused;
  busy_worker = filch_worker_index();
  latch_open(&worker_is_busy);
  latch_wait(&may_release_worker);
}

static void wait_as_joiner(void *unused) { run_on_thief(keep_worker_busy, unused); }

static void *call_in(void *unused) {
  CHECK(filch_runtime_run(shared_runtime, wait_as_joiner, unused) == FILCH_OK);
  return NULL;
}

static void block_sender(uint32_t share) {
  if (share == busy_worker) latch_open(&share_one_ran);
  if (share == 0) latch_wait(&share_one_ran);
}

static void send_beside_busy_worker(void *unused) {
  (void)unused;
  const outcome seen = send_shares(3, block_sender);
  cr_assert_eq(seen.worker_of[busy_worker], 3 - busy_worker, "not the other caller, which waits for other work");
}

Test(broadcast, an_idle_worker_takes_the_share_of_a_busy_one_while_the_sender_blocks) {
  shared_runtime = create_runtime((filch_runtime_config){.workers = 3});
  pthread_t other;
  cr_assert_eq(pthread_create(&other, NULL, call_in, NULL), 0);
  latch_wait(&worker_is_busy);
  cr_assert_eq(filch_runtime_run(shared_runtime, send_beside_busy_worker, NULL), FILCH_OK);
  latch_open(&may_release_worker);
  pthread_join(other, NULL);
  cr_assert_eq(filch_runtime_destroy(shared_runtime), FILCH_OK);
}

/* ---- What shares inherit, and where a broadcast is refused ---- */

static void expect_refusal(void *unused) {
  uint64_t cost = 0;
  CHECK(!filch_broadcast_run(filch_current_member(), 2, note_share, unused, &cost));
}

static void check_inside_share(uint32_t share) {
  meet(share);
  CHECK(filch_context_get() == &all_are_here);
  expect_refusal(NULL);
}

static void send_in_context(void *unused) {
  (void)unused;
  pthread_barrier_init(&all_are_here, NULL, 2);
  (void)send_shares(2, check_inside_share);
}

static void send_from_each_place(void *unused) {
  filch_context_run(&all_are_here, send_in_context, unused);
  run_on_thief(expect_refusal, unused);
}

Test(broadcast, shares_see_the_context_and_no_task_or_share_sends_another) {
  cr_assert_eq(run_on_workers(2, send_from_each_place, NULL).steals, 2);
}
