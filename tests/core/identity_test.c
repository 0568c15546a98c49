/* Worker indices and slots, with one caller, many, and too many. */
#include "tests/support/child.h"
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(identity, .timeout = 120);

enum { MOST_WORKERS = 64, MOST_SLOTS = MOST_WORKERS + FILCH_MAX_CALLERS };

static void tally_index(void *tallies) {
  REQUIRE(filch_worker_index() < filch_worker_count() && filch_slot() == filch_worker_index());
  ((uint32_t *)tallies)[filch_worker_index()]++;
}

static void check_indices(void *unused) {
  (void)unused;
  uint32_t tallies[MOST_WORKERS] = {0};
  cr_assert_eq(filch_worker_index(), 0);
  run_on_every_worker(tally_index, tallies);
  for (size_t i = 0; i < filch_worker_count(); i++) cr_assert_eq(tallies[i], 1);
  cr_assert_eq(filch_slot_count(), filch_worker_count() - 1 + FILCH_MAX_CALLERS);
}

Test(identity, one_callers_threads_have_each_index_once) { run_on_each_shape(1, check_indices, NULL); }

/* ---- Crowds ---- */

typedef struct crowd {
  filch_runtime *runtime; /* Null for the default one. */
  filch_function visit;
  pthread_barrier_t gate;
  pthread_t threads[FILCH_MAX_CALLERS];
  size_t size;
} crowd;

static _Atomic pid_t slot_owners[MOST_SLOTS];

static void claim_slot(_Atomic pid_t *owner) {
  const pid_t before = atomic_exchange_explicit(owner, gettid(), memory_order_relaxed);
  REQUIRE(before == 0 || before == gettid());
}

/* Nobody leaves until all have visited and the test has had its look. */
static void stay_inside(void *context) {
  crowd *const all = context;
  REQUIRE(filch_worker_index() == 0 && filch_slot() < filch_slot_count());
  claim_slot(&slot_owners[filch_slot()]);
  if (all->visit != NULL) all->visit(NULL);
  pthread_barrier_wait(&all->gate);
  pthread_barrier_wait(&all->gate);
}

static void *enter(void *context) {
  crowd *const all = context;
  if (all->runtime == NULL) {
    stay_inside(all);
  } else {
    REQUIRE(filch_runtime_run(all->runtime, stay_inside, all) == FILCH_OK);
  }
  return NULL;
}

static void gather(crowd *all) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)1 << 20);
  pthread_barrier_init(&all->gate, NULL, (unsigned)all->size + 1);
  for (size_t i = 0; i < all->size; i++) cr_assert_eq(pthread_create(&all->threads[i], &attributes, enter, all), 0);
  pthread_attr_destroy(&attributes);
  pthread_barrier_wait(&all->gate);
}

static void disperse(crowd *all) {
  pthread_barrier_wait(&all->gate);
  for (size_t i = 0; i < all->size; i++) pthread_join(all->threads[i], NULL);
  pthread_barrier_destroy(&all->gate);
}

static void claim_in_tree(uint32_t height, _Atomic pid_t *index_owners);
FILCH_VOID_TASK(claim_in_tree, uint32_t, _Atomic pid_t *);

static void claim_in_tree(uint32_t height, _Atomic pid_t *index_owners) {
  const size_t slot = filch_slot();
  const size_t index = filch_worker_index();
  REQUIRE(slot < filch_slot_count() && index < filch_worker_count());
  claim_slot(&slot_owners[slot]);
  claim_slot(&index_owners[index]);
  if (height == 0) return;
  filch_task(claim_in_tree) other;
  filch_spawn(claim_in_tree, &other, height - 1, index_owners);
  claim_in_tree(height - 1, index_owners);
  filch_sync(claim_in_tree, &other);
  REQUIRE(filch_slot() == slot && filch_worker_index() == index);
}

static void claim_from_the_top(void *index_owners) { claim_in_tree(7, index_owners); }

static void claim_on_several_threads(void *unused) {
  (void)unused;
  _Atomic pid_t index_owners[MOST_WORKERS] = {0};
  claim_from_the_top(index_owners);
  run_on_thief(claim_from_the_top, index_owners);
}

Test(identity, many_callers_share_no_slot_and_use_the_low_ones) {
  use_default_workers("4");
  static crowd all = {.visit = claim_on_several_threads, .size = 40};
  gather(&all);
  disperse(&all);
  for (size_t slot = all.size + 3; slot < MOST_SLOTS; slot++) {
    cr_assert_eq(atomic_load_explicit(&slot_owners[slot], memory_order_relaxed), 0);
  }
  cr_assert_eq(filch_slot(), 0);
}

Test(identity, a_full_runtime_refuses_one_more_caller) {
  static crowd all = {.size = FILCH_MAX_CALLERS};
  all.runtime = create_runtime((filch_runtime_config){.workers = 3});
  gather(&all);
  bool works = false;
  cr_expect_eq(filch_runtime_run(all.runtime, note_whether_fib_works, &works), FILCH_TOO_MANY_CALLERS);
  cr_expect_not(works);
  disperse(&all);
  cr_assert_eq(filch_runtime_run(all.runtime, meet_every_worker, NULL), FILCH_OK);
  cr_assert_eq(filch_runtime_destroy(all.runtime), FILCH_OK);
}

Test(identity, a_caller_beyond_the_default_runtimes_limit_works_alone_until_there_is_room) {
  use_default_workers("3");
  static crowd all = {.size = FILCH_MAX_CALLERS};
  gather(&all);
  cr_expect(fib_works());
  cr_expect_eq(filch_slot(), FILCH_NO_SLOT);
  cr_expect_eq(filch_worker_index(), 0);
  cr_expect_eq(filch_worker_count(), 3);
  cr_expect_not(filch_wants_tasks());
  cr_expect_eq(filch_counters_read(NULL).steals, 0);
  filch_task(fib) made_outside;
  filch_spawn(fib, &made_outside, 10);
  disperse(&all);
  meet_every_worker(NULL);
  cr_assert_eq(filch_sync(fib, &made_outside), 55);
  cr_assert_eq(filch_slot(), 0);
}
