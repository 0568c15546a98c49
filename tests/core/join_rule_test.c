/* A joiner helps with the work that it waits for, and with nothing else. Each scene leaves no idle worker, so only the
 * joiner could take the task in question. */
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(join_rule, .timeout = 60);

static void run_in_both_modes(size_t workers, filch_function scene, void *context) {
  for (int fenced = 0; fenced < 2; fenced++) {
    (void)run_with_config((filch_runtime_config){.workers = workers, .fenced = fenced}, scene, context);
  }
}

static void note_thread(void *thread) { *(pid_t *)thread = gettid(); }

/* ---- What it takes ---- */

/* A line of thieves, each blocked over the next one's task. The last spawns what only the joiner is free to take. */
typedef struct lineage {
  size_t thieves_left;
  bool waits_for_sleep;
  pid_t joiner, helper;
  latch is_complete, is_helped;
} lineage;

static void block_until_helped(void *line) { latch_wait(&((lineage *)line)->is_helped); }

static void descend(void *context) {
  lineage *const line = context;
  if (--line->thieves_left > 0) {
    filch_join(block_until_helped, line, descend, line);
    return;
  }
  latch_open(&line->is_complete);
  for (uint32_t round = 0; round < 3; round++) {
    if (line->waits_for_sleep) AWAIT(count_sleepers(NULL) == 1);
    run_on_thief(note_thread, &line->helper);
  }
  latch_open(&line->is_helped);
}

static void block_until_complete(void *line) { latch_wait(&((lineage *)line)->is_complete); }

static void join_a_lineage(void *waits_for_sleep) {
  lineage line = {filch_worker_count() - 1, *(bool *)waits_for_sleep, gettid(), 0, LATCH_CLOSED, LATCH_CLOSED};
  filch_join(block_until_complete, &line, descend, &line);
  cr_assert_eq(line.helper, line.joiner);
}

Test(join_rule, helps_its_thief) { run_in_both_modes(2, join_a_lineage, &(bool){false}); }
Test(join_rule, wakes_to_help_its_thief) { run_in_both_modes(2, join_a_lineage, &(bool){true}); }
Test(join_rule, helps_its_thiefs_thieves) { run_on_each_shape(3, join_a_lineage, &(bool){false}); }
Test(join_rule, wakes_to_help_its_thiefs_thieves) { run_on_each_shape(3, join_a_lineage, &(bool){true}); }

/* ---- What it leaves ---- */

enum { BAITS = 8 };

typedef struct scene {
  filch_runtime *runtime;
  pid_t joiner;
  _Atomic uint32_t baits_taken;
  uint32_t baits_taken_during_join;
  latch has_tempter, has_child, has_bait, may_end;
} scene;

#define NEW_SCENE \
  { .has_tempter = LATCH_CLOSED, .has_child = LATCH_CLOSED, .has_bait = LATCH_CLOSED, .may_end = LATCH_CLOSED }

static void bait(scene *play) { atomic_fetch_add_explicit(&play->baits_taken, 1, memory_order_relaxed); }
FILCH_VOID_TASK(bait, scene *);

/* Queues tasks that the joiner does not wait for, and holds them until it has gone to sleep beside them. */
static void tempt(void *context) {
  scene *const play = context;
  latch_open(&play->has_tempter);
  latch_wait(&play->has_child);
  filch_task(bait) baits[BAITS];
  for (uint32_t i = 0; i < BAITS / 2; i++) filch_spawn(bait, &baits[i], play);
  latch_open(&play->has_bait);
  AWAIT(count_sleepers(NULL) == 1);
  for (uint32_t i = BAITS / 2; i < BAITS; i++) filch_spawn(bait, &baits[i], play);
  AWAIT(threads_rest(&play->joiner, 1));
  play->baits_taken_during_join = atomic_load_explicit(&play->baits_taken, memory_order_relaxed);
  latch_open(&play->may_end);
  for (uint32_t i = BAITS; i > 0; i--) filch_sync(bait, &baits[i - 1]);
}

/* Joins a child that is blocked on a thief until the tempter is done. */
static void join_beside_bait(void *context) {
  scene *const play = context;
  play->joiner = gettid();
  latch_wait(&play->has_tempter);
  filch_task(occupy_thief) child;
  filch_spawn(occupy_thief, &child, &play->has_child, &play->may_end);
  latch_wait(&play->has_bait);
  filch_sync(occupy_thief, &child);
}

static void expect_bait_left(scene *play) {
  cr_assert_eq(play->baits_taken_during_join, 0);
  cr_assert_eq(atomic_load_explicit(&play->baits_taken, memory_order_relaxed), BAITS);
}

static void tempt_from_a_sibling(void *unused) {
  (void)unused;
  scene play = NEW_SCENE;
  filch_join(join_beside_bait, &play, tempt, &play);
  expect_bait_left(&play);
}

static void tempt_from_the_parent(void *unused) {
  (void)unused;
  scene play = NEW_SCENE;
  filch_join(tempt, &play, join_beside_bait, &play);
  expect_bait_left(&play);
}

Test(join_rule, leaves_a_siblings_work) { run_in_both_modes(3, tempt_from_a_sibling, NULL); }
Test(join_rule, leaves_its_parents_work) { run_in_both_modes(3, tempt_from_the_parent, NULL); }

static void *tempt_as_a_stranger(void *context) {
  scene *const play = context;
  (void)filch_runtime_run(play->runtime, tempt, play);
  return NULL;
}

Test(join_rule, leaves_a_strangers_work) {
  for (int fenced = 0; fenced < 2; fenced++) {
    scene play = NEW_SCENE;
    cr_assert_eq(filch_runtime_create(&(filch_runtime_config){.workers = 2, .fenced = fenced}, &play.runtime),
                 FILCH_OK);
    pthread_t stranger;
    cr_assert_eq(pthread_create(&stranger, NULL, tempt_as_a_stranger, &play), 0);
    cr_assert_eq(filch_runtime_run(play.runtime, join_beside_bait, &play), FILCH_OK);
    pthread_join(stranger, NULL);
    expect_bait_left(&play);
    cr_assert_eq(filch_runtime_destroy(play.runtime), FILCH_OK);
  }
}

/* The bait's owner is the thief of an earlier use of the same record, and has moved on. */
static void note_theft(latch *has_begun, scene *play) {
  latch_open(has_begun);
  if (play != NULL) latch_wait(&play->may_end);
}
FILCH_VOID_TASK(note_theft, latch *, scene *);
FILCH_VOID_TASK(tempt, void *);

static void tempt_from_a_former_thief(void *unused) {
  (void)unused;
  scene play = NEW_SCENE;
  play.joiner = gettid();
  decoy other_thief;
  send_decoy(&other_thief);
  latch was_stolen = LATCH_CLOSED;
  filch_task(note_theft) reused;
  filch_spawn(note_theft, &reused, &was_stolen, NULL);
  latch_wait(&was_stolen);
  filch_sync(note_theft, &reused);

  filch_task(tempt) tempter;
  filch_spawn(tempt, &tempter, &play);
  latch_wait(&play.has_tempter);
  recall_decoy(&other_thief);
  filch_spawn(note_theft, &reused, &play.has_child, &play);
  latch_wait(&play.has_bait);
  filch_sync(note_theft, &reused);
  filch_sync(tempt, &tempter);
  expect_bait_left(&play);
}

Test(join_rule, leaves_the_later_work_of_a_former_thief) { run_in_both_modes(3, tempt_from_a_former_thief, NULL); }

static void sync_above_older_spawns(void *unused) {
  (void)unused;
  scene play = NEW_SCENE;
  decoy busy;
  send_decoy(&busy);
  filch_task(bait) baits[BAITS];
  for (uint32_t i = 0; i < BAITS; i++) filch_spawn(bait, &baits[i], &play);
  const uint32_t middle = BAITS / 2;
  filch_sync(bait, &baits[middle]);
  cr_expect_leq(atomic_load_explicit(&play.baits_taken, memory_order_relaxed), BAITS - middle);
  for (uint32_t i = 0; i < BAITS; i++) {
    if (i != middle) filch_sync(bait, &baits[i]);
  }
  recall_decoy(&busy);
  expect_bait_left(&play);
}

Test(join_rule, leaves_its_own_older_spawns) { run_in_both_modes(2, sync_above_older_spawns, NULL); }

/* ---- At large: whatever starts on a thread descends from what that thread is in the middle of ---- */

enum { FAN_OUT = 3, HEIGHT = 6 };

static _Thread_local uint64_t open_node; /* A path from the root, two bits to a level. 0 if none. */

static uint32_t count_intruders(uint64_t node, uint32_t height);
FILCH_TASK(uint32_t, count_intruders, uint64_t, uint32_t);

static uint32_t count_intruders(uint64_t node, uint32_t height) {
  const uint64_t outer = open_node;
  uint64_t ancestor = node;
  while (ancestor > outer) ancestor >>= 2;
  uint32_t intruders = ancestor != outer;
  if (height == 0) {
    if (node % 13 == 0) nap_us(50);
    return intruders;
  }
  open_node = node;
  filch_task(count_intruders) children[FAN_OUT];
  for (uint32_t i = 0; i < FAN_OUT; i++) filch_spawn(count_intruders, &children[i], node << 2 | i, height - 1);
  for (uint32_t i = 0; i < FAN_OUT; i++) intruders += filch_sync(count_intruders, &children[(node / 5 + i) % FAN_OUT]);
  open_node = outer;
  return intruders;
}

static void search_for_intruders(void *unused) {
  (void)unused;
  while (filch_counters_read(NULL).steals < 200) cr_assert_eq(count_intruders(1, HEIGHT), 0);
}

Test(join_rule, holds_throughout_a_tree) { run_on_each_shape(2, search_for_intruders, NULL); }
