/* filch_cancellation_requested() sees the groups around the code, and no others. */
#include "tests/groups/fixture.h"
#include "tests/support/stealing.h"

TestSuite(enclosing, .timeout = 120);

static filch_group outer;
static filch_runtime *elsewhere;
static atomic_int yeses, noes;

static void ask(void *unused) {
  (void)unused;
  ++*(filch_cancellation_requested() ? &yeses : &noes);
}

static void ask_in_range(size_t begin, size_t end, void *unused) {
  for (size_t i = begin; i < end; i++) ask(unused);
}

static void ask_in_context(void *unused) { filch_context_run(&outer, ask, unused); }

static void ask_on_thieves(void *unused) { run_on_every_worker(ask_in_context, unused); }

static int ask_in_inner_task(void *unused) {
  filch_parallel_for(0, 10, 1, ask_in_range, unused);
  return 0;
}

/* Asks 3,000 times in an inner group, which is not cancelled itself, and once on each of two workers elsewhere. */
static void ask_everywhere(void) {
  filch_group inner;
  filch_group_init(&inner);
  for (int i = 0; i < 290; i++) filch_group_spawn(&inner, ask_in_inner_task, NULL, 0);
  for (int i = 0; i < 10; i++) filch_group_spawn_after(&inner, ask_in_inner_task, NULL, 0, NULL, 0);
  if (filch_group_wait(&inner, NULL) == FILCH_OK) (void)filch_runtime_run(elsewhere, ask_on_thieves, NULL);
}

static int ask_before_and_after_cancelling(void *unused) {
  ask_everywhere();
  filch_group_cancel(&outer);
  ask_everywhere();
  return unused != NULL;
}

static void check_nesting(void *unused) {
  yeses = noes = 0;
  filch_group_init(&outer);
  filch_group_spawn(&outer, ask_before_and_after_cancelling, unused, 0);
  cr_assert_eq(filch_group_wait(&outer, NULL), FILCH_CANCELLED);
  cr_assert(yeses == 3002 && noes == 3002, "%d and %d", yeses, noes);
}

Test(enclosing, it_reaches_inner_groups_loops_and_runtimes) {
  elsewhere = create_runtime((filch_runtime_config){.workers = 2});
  run_on_each_shape(1, check_nesting, NULL);
  cr_assert_eq(filch_runtime_destroy(elsewhere), FILCH_OK);
}

typedef enum runner { BY_HELPER, BY_WAITER, ON_THE_SPOT } runner;

typedef struct scene {
  runner runner;
  bool has_older_spawn;
  decoy *busy;
  latch has_ended;
} scene;

static int cancel_and_be_robbed(void *args) {
  scene *const self = *(scene **)args;
  filch_group_cancel(&outer);
  latch_open(&self->busy->may_end);
  run_on_thief(ask, NULL);
  latch_open(&self->has_ended);
  return 0;
}

static int do_nothing(void *unused) { return unused != NULL; }

FILCH_VOID_TASK(ask, void *);

/* The thief is kept away until the task has begun. It then steals the older spawn, if any, before the task's own. */
static void check_thief(void *context) {
  scene *const self = context;
  yeses = noes = 0;
  decoy busy;
  send_decoy(self->busy = &busy);
  filch_task(ask) older;
  filch_spawn_if(self->has_older_spawn, ask, &older, NULL);
  filch_group_init(&outer);
  for (int i = 0; i < FULL_QUEUE && self->runner == ON_THE_SPOT; i++) filch_group_spawn(&outer, do_nothing, NULL, 0);
  filch_group_spawn(&outer, cancel_and_be_robbed, &context, sizeof context);
  if (self->runner == BY_HELPER) latch_wait(&self->has_ended);
  if (self->runner != BY_WAITER) {
    cr_assert(self->has_ended.is_open && !filch_cancellation_requested());
    run_on_thief(ask, NULL);
  }
  cr_assert_eq(filch_group_wait(&outer, NULL), FILCH_CANCELLED);
  filch_sync(ask, &older);
  recall_decoy(&busy);
  cr_assert_eq(yeses, 1);
  cr_assert_eq(noes, self->runner == BY_WAITER ? 1 : 2);
}

Test(enclosing, it_reaches_the_thieves_of_a_task_and_of_no_other_spawn) {
  for (runner by = BY_HELPER; by <= ON_THE_SPOT; by++) {
    for (int older = 0; older < 2; older++) {
      run_on_workers(by == BY_HELPER ? 3 : 2, check_thief, &(scene){by, older, NULL, LATCH_CLOSED});
    }
  }
}
