/* A sleeping joiner must be woken for work in the deque of a thread that had older entries when it came to help.
 *
 * Three threads take part. The host posts a help request, spawns `older`, and joins the request. The joiner takes the
 * request, spawns `child`, and syncs it. The host steals `child`, which spawns `grandchild` and blocks. The third
 * thread steals `older`, which blocks too. So only the joiner can run `grandchild`, and a lost wake-up is a hang. */
#include <string.h>

#include "runtime/platform/heavy_fence.h"
#include "runtime/scheduler/help_request.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"
#include "tests/wakeups/race_points.h"

typedef enum role { THIEF, HOST, JOINER } role;

static _Thread_local role own_role;

/* One thread waits at this point until the joiner sleeps. */
static role held_role;
static const char *held_at;

static latch request_taken = LATCH_CLOSED, older_claimed = LATCH_CLOSED, may_sync_child = LATCH_CLOSED,
             joiner_sleeps = LATCH_CLOSED, grandchild_ran = LATCH_CLOSED;

static void hold(const char *name) {
  if (own_role == JOINER && strcmp(name, "sleep: about to block") == 0) latch_open(&joiner_sleeps);
  if (own_role == held_role && strcmp(name, held_at) == 0) {
    latch_open(held_role == THIEF ? &older_claimed : &may_sync_child);
    latch_wait(&joiner_sleeps);
  }
}

static role grandchild(void) {
  latch_open(&grandchild_ran);
  return own_role;
}
FILCH_TASK(role, grandchild);

static role child(void) {
  filch_task(grandchild) task;
  filch_spawn(grandchild, &task);
  latch_open(&may_sync_child);
  latch_wait(&grandchild_ran);
  return filch_sync(grandchild, &task);
}
FILCH_TASK(role, child);

static void older(void) {
  latch_open(&older_claimed);
  latch_wait(&grandchild_ran);
}
FILCH_VOID_TASK(older);

static role ran_grandchild;

static void help(filch_help_request *request) {
  (void)request;
  own_role = JOINER;
  latch_open(&request_taken);
  latch_wait(&older_claimed);
  filch_task(child) task;
  filch_spawn(child, &task);
  latch_wait(&may_sync_child);
  ran_grandchild = filch_sync(child, &task);
}

static void host(void *unused) {
  (void)unused;
  own_role = HOST;
  filch_help_request request;
  filch_help_request_open(&request, filch_self.member, help, 1);
  filch_help_request_post(&request);
  latch_wait(&request_taken);
  filch_task(older) task;
  filch_spawn(older, &task);
  latch_wait(&older_claimed);
  filch_help_request_join(&request);
  filch_sync(older, &task);
}

static void play(role who, const char *point) {
  (void)filch_heavy_fence_enable(); /* Or the runtime would start in fenced mode, where no deque is open. */
  held_role = who;
  held_at = point;
  on_race_point = hold;
  (void)run_on_workers(3, host, NULL);
  cr_assert_eq(ran_grandchild, JOINER);
}

TestSuite(joiner, .timeout = 30);

Test(joiner, is_woken_by_a_thief_that_began_its_steal_before_the_host_came_to_help) {
  play(THIEF, "steal: entry read");
}

Test(joiner, is_woken_by_a_host_whose_deque_was_open_when_it_came_to_help) { play(HOST, "steal: stolen"); }
