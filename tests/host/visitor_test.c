/* A thread that leaves a runtime waits for thieves that are reading its cursor. It must sleep for that, since a thief
 * of lower priority would gain nothing from a yield. */
#include "runtime/scheduler/state.h"
#include "tests/host/sandbox.h"
#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(visitor, .timeout = 60);

static _Atomic(filch_raw_deque *) visited;

static void *end_visit_once_the_owner_sleeps(void *owner) {
  AWAIT(visited != NULL);
  const uint64_t before = thread_status_number(*(const pid_t *)owner, "voluntary_ctxt_switches");
  AWAIT(thread_status_number(*(const pid_t *)owner, "voluntary_ctxt_switches") > before);
  visited->visitors--;
  return NULL;
}

static void begin_visit(void *unused) {
  (void)unused;
  filch_self.member->deque.visitors++;
  visited = &filch_self.member->deque;
}

Test(visitor, is_awaited_by_sleeping) {
  pid_t owner = gettid();
  const pthread_t thief = start_thread(end_visit_once_the_owner_sleeps, &owner);
  filch_runtime *const runtime = create_runtime((filch_runtime_config){.workers = 1});
  kill_for_yield_of_this_thread();
  cr_assert_eq(filch_runtime_run(runtime, begin_visit, NULL), FILCH_OK);
  cr_assert_eq(visited->visitors, 0);
  pthread_join(thief, NULL);
  cr_assert_eq(filch_runtime_destroy(runtime), FILCH_OK);
}
