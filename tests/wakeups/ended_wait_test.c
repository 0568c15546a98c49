/* A searcher that loses its CPU just after it has asked whether its wait is over. Meanwhile the wait ends, and then new
 * work appears, which the searcher must leave: a dismissed background thread may not take a foreground task. */
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/help_request.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

TestSuite(ended_wait, .timeout = 60);

static latch has_asked = LATCH_CLOSED, has_work = LATCH_CLOSED, has_left = LATCH_CLOSED;
static _Thread_local bool is_searching;
static _Atomic bool was_taken;

/* The third question is the last before the first steal round. */
static bool is_over_but_says_so_late(const void *unused) {
  (void)unused;
  static int questions;
  if (++questions == 3) {
    latch_open(&has_asked);
    latch_wait(&has_work);
  }
  return questions > 3;
}

static void search(void) {
  is_searching = true;
  (void)filch_work_until(filch_self.member, &(filch_wait){.is_over = is_over_but_says_so_late});
  is_searching = false;
  latch_open(&has_left);
}

static void note_taker(void) {
  if (is_searching) was_taken = true;
}
FILCH_VOID_TASK(note_taker);

static void let_searcher_go_on(void) {
  filch_self.member->runtime->workers[0]->last_victim = filch_self.member; /* So its next look is at this thread. */
  latch_open(&has_work);
  latch_wait(&has_left);
}

static void search_first(size_t worker_index, void *unused) {
  (void)worker_index;
  (void)unused;
  search();
}

static void offer_to_late_searcher(filch_function offer) {
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 2, .on_worker_start = search_first});
  latch_wait(&has_asked);
  cr_assert_eq(filch_runtime_run(runtime, offer, NULL), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
  cr_assert_not(was_taken);
}

static void offer_task(void *unused) {
  (void)unused;
  filch_task(note_taker) task;
  filch_spawn(note_taker, &task);
  let_searcher_go_on();
  filch_sync(note_taker, &task);
}

Test(ended_wait, takes_no_later_task) { offer_to_late_searcher(offer_task); }

static void help(filch_help_request *request) {
  (void)request;
  note_taker();
}

static void offer_request(void *unused) {
  (void)unused;
  filch_help_request request;
  filch_help_request_open(&request, filch_self.member, help, 1);
  filch_help_request_post(&request);
  let_searcher_go_on();
  filch_help_request_join(&request);
}

Test(ended_wait, takes_no_later_help_request) { offer_to_late_searcher(offer_request); }

static uint64_t run_share(void *unused, uint32_t share) {
  (void)unused;
  note_taker();
  if (share == 0) let_searcher_go_on();
  return 0;
}

static void offer_shares(void *unused) {
  (void)unused;
  uint64_t cost = 0;
  cr_assert(filch_broadcast_run(filch_self.member, 2, run_share, NULL, &cost));
}

Test(ended_wait, takes_no_later_share) { offer_to_late_searcher(offer_shares); }
