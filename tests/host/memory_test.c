/* Limits on memory, and memory that is locked. */
#include <criterion/criterion.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tests/host/crowd.h"
#include "tests/support/sanitizer.h"

#define MIB (UINT64_C(1) << 20)

static void set_up(void) {
  if (IS_SANITIZED) cr_skip_test("a sanitizer has its own use of memory");
  use_default_workers("8");
}

TestSuite(memory, .init = set_up, .timeout = 60);

static uint64_t usage(const char *key) { return thread_status_number(getpid(), key) << 10; }

typedef struct limit {
  int resource;
  const char *key;
  uint64_t room;
  size_t least_workers;
} limit;

static void impose(const limit *tight) {
  const rlim_t bytes = usage(tight->key) + tight->room;
  REQUIRE(setrlimit((__rlimit_resource_t)tight->resource, &(struct rlimit){bytes, bytes}) == 0);
}

/* The first allocation of a thread reserves an arena. */
static void allocate_a_little(void *unused) {
  (void)unused;
  void *volatile block = malloc(100);
  free(block);
}

static void take_a_quarter(void *argument) {
  const limit *const tight = argument;
  const uint64_t before = usage(tight->key);
  impose(tight);
  run_on_every_worker(allocate_a_little, NULL);
  require_results(NULL);
  REQUIRE(usage(tight->key) - before <= tight->room / 4);
  REQUIRE(filch_worker_count() >= tight->least_workers);
}

Test(memory, the_default_runtime_takes_at_most_a_quarter_of_what_is_left) {
  limit limits[] = {{RLIMIT_AS, "VmSize", 20 * MIB, 1},   {RLIMIT_AS, "VmSize", 300 * MIB, 1},
                    {RLIMIT_AS, "VmSize", 1024 * MIB, 3}, {RLIMIT_AS, "VmSize", 2500 * MIB, 8},
                    {RLIMIT_DATA, "VmData", 20 * MIB, 1}, {RLIMIT_DATA, "VmData", 100 * MIB, 3},
                    {RLIMIT_DATA, "VmData", 400 * MIB, 8}};
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    cr_assert(passes_in_child(take_a_quarter, &limits[i]), "%zu", i);
  }
}

static void require_stack_of(void *mebibytes) {
  pthread_attr_t attributes;
  size_t size = 0;
  REQUIRE(pthread_getattr_np(pthread_self(), &attributes) == 0 && pthread_attr_getstacksize(&attributes, &size) == 0);
  pthread_attr_destroy(&attributes);
  REQUIRE(size / MIB == *(const size_t *)mebibytes);
}

Test(memory, a_chosen_stack_size_costs_workers_instead) {
  set_variable("FILCH_STACK_SIZE", "40M");
  take_a_quarter(&(limit){RLIMIT_DATA, "VmData", 400 * MIB, 3});
  run_on_thief(require_stack_of, &(size_t){40});
}

Test(memory, a_pool_takes_ordinary_stacks_rather_than_fail) {
  impose(&(limit){RLIMIT_DATA, "VmData", 400 * MIB, 0});
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 20});
  run_crowd(pool, filch_pool_submit, 20, NULL, NULL);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
  filch_pool *refused = NULL;
  cr_assert_eq(filch_pool_create(&(filch_pool_config){.workers = 20, .stack_size = 64 * MIB}, &refused),
               FILCH_NO_THREAD);
}

Test(memory, but_keeps_the_default_stacks_if_they_fit) {
  REQUIRE(setrlimit(RLIMIT_STACK, &(struct rlimit){MIB, MIB}) == 0);
  impose(&(limit){RLIMIT_DATA, "VmData", 400 * MIB, 0});
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 4});
  run_crowd(pool, filch_pool_submit, 4, require_stack_of, &(size_t){64});
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

Test(memory, a_pool_that_grows_after_the_limit_was_set_takes_ordinary_stacks) {
  filch_pool *const pool = make_pool((filch_pool_config){.max_workers = 4});
  impose(&(limit){RLIMIT_DATA, "VmData", 40 * MIB, 0});
  run_crowd(pool, filch_pool_submit, 4, NULL, NULL);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

/* False if the limit is too low for these tests, although the stacks would not be resident. */
static bool can_lock_much(void) {
  void *const space = mmap(NULL, 1024 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  const bool can_lock = space != MAP_FAILED && mlock2(space, 1024 * MIB, MLOCK_ONFAULT) == 0;
  munmap(space, 1024 * MIB);
  return can_lock;
}

/* The kernel will not discard a locked page. */
static void require_locked_stack(void *unused) {
  (void)unused;
  const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  const uintptr_t unused_page = ((uintptr_t)__builtin_frame_address(0) - 100000) / page * page;
  REQUIRE(madvise((void *)unused_page, page, MADV_DONTNEED) != 0);
}

Test(memory, stacks_that_are_mapped_under_mlockall_are_locked_as_they_are_touched) {
  skip_hwloc_plugins();
  if (!can_lock_much() || mlockall(MCL_FUTURE) != 0) cr_skip_test("needs to lock memory");
  const uint64_t before = usage("VmRSS");
  run_on_thief(require_locked_stack, NULL);
  filch_pool *const pool = make_pool((filch_pool_config){.workers = 2});
  run_crowd(pool, filch_fiber_start, 2, require_locked_stack, NULL);
  cr_assert_lt(usage("VmRSS") - before, 8 * MIB);
  cr_assert_eq(filch_pool_destroy(pool), FILCH_OK);
}

static bool has_guard_pages(void) {
  enum { GUARD_INSTALL = 102 };
  void *const page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const bool has_them = madvise(page, 1, GUARD_INSTALL) == 0;
  munmap(page, 1);
  return has_them;
}

Test(memory, a_later_mlockall_does_not_commit_them_either) {
  if (!can_lock_much() || !has_guard_pages()) cr_skip_test("needs to lock memory, and Linux 6.13");
  meet_every_worker(NULL);
  const uint64_t before = usage("RssAnon");
  cr_assert_eq(mlockall(MCL_CURRENT), 0);
  cr_assert_lt(usage("RssAnon") - before, 48 * MIB);
  run_on_thief(require_locked_stack, NULL);
}
