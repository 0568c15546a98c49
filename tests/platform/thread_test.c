/* Starting, binding and ending the runtime's threads. */
#include <criterion/criterion.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/platform/cpu.h"
#include "tests/platform/masks.h"
#include "tests/support/latch.h"

enum { MIB = 1 << 20 };

static filch_placement floating;
static latch has_started = LATCH_CLOSED;
static latch may_go_on = LATCH_CLOSED;

/* Larger than the stack that a test asks for, and than any margin. */
static _Thread_local volatile char large_storage[MIB];

static void make_floating(void) { floating = place((filch_placement_request){.workers = 2, .pinning = FILCH_PIN_OFF}); }
static void free_floating(void) { filch_placement_destroy(&floating); }

TestSuite(thread, .init = make_floating, .fini = free_floating);

static void wait_then_read_masks(void *seen) {
  latch_wait(&may_go_on);
  read_masks(seen);
}

static bool has_thread_named(const char *expected) {
  DIR *tasks = opendir("/proc/self/task");
  if (tasks == NULL) return false;
  bool is_found = false;
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is private. */
  for (const struct dirent *task = readdir(tasks); task != NULL; task = readdir(tasks)) {
    const int directory = openat(dirfd(tasks), task->d_name, O_RDONLY | O_CLOEXEC);
    const int file = openat(directory, "comm", O_RDONLY | O_CLOEXEC);
    char name[32] = "";
    if (file >= 0 && read(file, name, sizeof name - 1) > 0 && strcmp(name, expected) == 0) is_found = true;
    if (file >= 0) close(file);
    close(directory);
  }
  closedir(tasks);
  return is_found;
}

Test(thread, has_its_name_when_start_returns) {
  masks seen;
  filch_thread *thread = start_on_seat(&floating, 1, wait_then_read_masks, &seen);
  cr_assert(has_thread_named("filch-1\n"));
  latch_open(&may_go_on);
  filch_thread_join(thread);
}

Test(thread, is_pinned_to_its_seat_and_can_be_moved) {
  int cpus[2];
  require_two_cpus(cpus);
  filch_placement placement = place((filch_placement_request){.workers = 2, .cpus = cpus, .cpu_count = 2});
  const uint32_t seats[] = {filch_placement_seat_of_cpu(&placement, cpus[0]),
                            filch_placement_seat_of_cpu(&placement, cpus[1])};
  const filch_affinity second = only_cpu(cpus[1]);
  masks seen;
  run_on_seat(&placement, seats[1], read_masks, &seen);
  cr_assert(same_cpus(&seen.cpus, &second));

  filch_thread *thread = start_on_seat(&placement, seats[0], wait_then_read_masks, &seen);
  filch_thread_move(thread, seats[1]);
  latch_open(&may_go_on);
  filch_thread_join(thread);
  cr_assert(same_cpus(&seen.cpus, &second));
  filch_placement_destroy(&placement);
}

Test(thread, moving_one_that_has_ended_does_not_bind_the_caller) {
  int cpus[2];
  require_two_cpus(cpus);
  filch_placement placement = place((filch_placement_request){.workers = 2, .cpus = cpus, .cpu_count = 2});
  masks before;
  masks after;
  read_masks(&before);
  filch_thread *thread = start_on_seat(&placement, 0, read_masks, &after);
  while (has_thread_named("filch-0\n")) filch_cpu_yield();
  filch_thread_move(thread, 1);
  filch_thread_join(thread);
  read_masks(&after);
  cr_assert(same_masks(&before, &after));
  filch_placement_destroy(&placement);
}

Test(thread, floats_over_the_placement_whatever_the_mask_of_its_starter) {
  int cpus[2];
  require_two_cpus(cpus);
  masks host;
  masks seen;
  read_masks(&host);
  filch_placement listed = place((filch_placement_request){.cpus = &cpus[1], .cpu_count = 1, .pinning = FILCH_PIN_OFF});
  narrow_to_cpu(cpus[0]);
  run_on_seat(&floating, 0, read_masks, &seen);
  cr_assert(same_cpus(&seen.cpus, &host.cpus));
  run_on_seat(&listed, 0, read_masks, &seen);
  const filch_affinity second = only_cpu(cpus[1]);
  cr_assert(same_cpus(&seen.cpus, &second));
  filch_placement_destroy(&listed);
}

Test(thread, blocks_asynchronous_signals_but_not_faults_or_the_profiler) {
  block_signal(SIGPROF);
  masks before;
  masks seen;
  masks after;
  read_masks(&before);
  run_on_seat(&floating, 0, read_masks, &seen);
  read_masks(&after);
  cr_assert(same_masks(&before, &after));
  const int blocked[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGALRM, SIGUSR1, SIGPIPE, SIGRTMIN};
  const int spared[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
  for (size_t i = 0; i < sizeof blocked / sizeof *blocked; i++) cr_assert(sigismember(&seen.blocked, blocked[i]));
  for (size_t i = 0; i < sizeof spared / sizeof *spared; i++) cr_assert_not(sigismember(&seen.blocked, spared[i]));
}

typedef struct stack_extent {
  char *lowest, *frame;
} stack_extent;

static void measure_stack(void *result) {
  stack_extent *extent = result;
  large_storage[0] = 1;
  pthread_attr_t attributes;
  void *lowest = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  *extent = (stack_extent){lowest, __builtin_frame_address(0)};
  latch_open(&has_started);
  latch_wait(&may_go_on);
}

static filch_thread *start_and_measure(size_t stack_size, stack_extent *extent) {
  const filch_thread_request request = {
      .placement = &floating, .stack_size = stack_size, .main = measure_stack, .argument = extent};
  filch_thread *thread = NULL;
  cr_assert_eq(filch_thread_start(&request, &thread), FILCH_OK);
  latch_wait(&has_started);
  cr_assert_not_null(extent->lowest);
  return thread;
}

/* The kernel answers EFAULT where a store of our own would crash. */
static bool is_writable(void *address) {
  const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
  cr_assert_geq(zeros, 0);
  const bool was_written = read(zeros, address, 1) == 1;
  close(zeros);
  return was_written;
}

Test(thread, has_the_whole_stack_that_it_asked_for_above_a_guard) {
  stack_extent extent;
  filch_thread *thread = start_and_measure(FILCH_MIN_STACK_SIZE + 1, &extent);
  cr_assert_gt(extent.frame - extent.lowest, FILCH_MIN_STACK_SIZE);
  cr_assert(is_writable(extent.lowest));
  cr_assert_not(is_writable(extent.lowest - 1));
  latch_open(&may_go_on);
  filch_thread_join(thread);
}

Test(thread, commits_its_stack_lazily_and_returns_it) {
  static unsigned char is_resident[63 * MIB / 4096];
  const size_t length = (size_t)63 * MIB;
  stack_extent extent;
  filch_thread *thread = start_and_measure((size_t)64 * MIB, &extent);
  cr_assert_eq(mincore(extent.lowest, length, is_resident), 0);
  cr_assert_null(memchr(is_resident, 1, sizeof is_resident));
  latch_open(&may_go_on);
  filch_thread_join(thread);
  cr_assert_eq(mincore(extent.lowest, length, is_resident), -1);
}

Test(thread, reports_a_stack_that_cannot_be_had) {
  const size_t sizes[] = {SIZE_MAX / 4, SIZE_MAX};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const filch_thread_request request = {.placement = &floating, .stack_size = sizes[i], .main = read_masks};
    filch_thread *thread = NULL;
    errno = EDOM;
    const filch_status status = filch_thread_start(&request, &thread);
    cr_assert_eq(errno, EDOM);
    cr_assert(status == FILCH_NO_THREAD && thread == NULL);
  }
}

Test(thread, default_stack_size_follows_the_limit_between_bounds) {
  struct rlimit limit;
  cr_assert_eq(getrlimit(RLIMIT_STACK, &limit), 0);
  if (limit.rlim_max != RLIM_INFINITY) cr_skip_test("the hard limit is in the way");
  const rlim_t limits[] = {(rlim_t)8 * MIB, (rlim_t)100 * MIB, (rlim_t)2048 * MIB, RLIM_INFINITY};
  const size_t expected_mib[] = {64, 100, 1024, 1024};
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    limit.rlim_cur = limits[i];
    cr_assert_eq(setrlimit(RLIMIT_STACK, &limit), 0);
    cr_assert_eq(filch_thread_default_stack_size(), expected_mib[i] * MIB);
  }
}

static void *join_with_cancellation_pending(void *thread) {
  latch_open(&may_go_on);
  pthread_cancel(pthread_self());
  filch_thread_join(thread);
  return NULL;
}

Test(thread, join_is_no_cancellation_point) {
  masks seen;
  filch_thread *thread = start_on_seat(&floating, 0, wait_then_read_masks, &seen);
  pthread_t joiner;
  void *result = NULL;
  cr_assert_eq(pthread_create(&joiner, NULL, join_with_cancellation_pending, thread), 0);
  cr_assert_eq(pthread_join(joiner, &result), 0);
  cr_assert_neq(result, PTHREAD_CANCELED);
}
