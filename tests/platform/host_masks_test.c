/* Giving a pinned thread the application's CPU and signal masks back. */
#include <criterion/criterion.h>
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/platform/masks.h"
#include "tests/support/latch.h"

static int cpus[2];
static filch_placement pinned;
static masks host;
static latch is_inside = LATCH_CLOSED;
static latch may_go_on = LATCH_CLOSED;

static void set_up_host(void) {
  const uint32_t count = list_own_cpus(cpus, 2);
  block_signal(SIGUSR2);
  read_masks(&host);
  pinned = place((filch_placement_request){.workers = count, .cpus = cpus, .cpu_count = count});
  cr_assert(pinned.is_pinned);
}

static void free_placement(void) { filch_placement_destroy(&pinned); }

TestSuite(host_masks, .init = set_up_host, .fini = free_placement);

static bool has_masks(const masks *expected) {
  masks own;
  read_masks(&own);
  return same_masks(&own, expected);
}

static bool disowning_gives(void *expected) {
  filch_thread_disown_after_fork();
  return has_masks(expected);
}

static void fork_and_disown(void *passed) {
  masks before;
  read_masks(&before);
  *(bool *)passed = !has_masks(&host) && holds_in_child(disowning_gives, &host) && has_masks(&before);
}

Test(host_masks, return_in_the_child_of_a_worker) {
  bool passed = false;
  run_on_seat(&pinned, 0, fork_and_disown, &passed);
  cr_assert(passed);
}

static void start_forking_thread(void *passed) {
  const filch_thread_request request = {
      .placement = &pinned, .stack_size = 1 << 20, .main = fork_and_disown, .argument = passed};
  filch_thread *thread = NULL;
  if (filch_thread_start(&request, &thread) == FILCH_OK) filch_thread_join(thread);
}

Test(host_masks, pass_to_a_worker_that_a_worker_started) {
  bool passed = false;
  run_on_seat(&pinned, 0, start_forking_thread, &passed);
  cr_assert(passed);
}

Test(host_masks, leave_an_outside_thread_alone) {
  narrow_to_cpu(cpus[0]);
  block_signal(SIGUSR1);
  masks own;
  masks seen;
  read_masks(&own);
  cr_assert(holds_in_child(disowning_gives, &own));
  filch_thread_call_with_host_masks(read_masks, &seen);
  cr_assert(same_masks(&seen, &own));
}

typedef struct visit {
  masks before, nested, inside, after;
  int errno_after;
} visit;

static void inside_visit(void *argument) {
  visit *seen = argument;
  filch_thread_call_with_host_masks(read_masks, &seen->nested);
  latch_open(&is_inside);
  latch_wait(&may_go_on);
  read_masks(&seen->inside);
  errno = EDOM;
}

static void make_visit(void *argument) {
  visit *seen = argument;
  read_masks(&seen->before);
  filch_thread_call_with_host_masks(inside_visit, seen);
  seen->errno_after = errno;
  read_masks(&seen->after);
}

Test(host_masks, hold_for_the_length_of_a_call_that_may_nest) {
  visit seen;
  latch_open(&may_go_on);
  run_on_seat(&pinned, 0, make_visit, &seen);
  cr_assert(same_masks(&seen.nested, &host));
  cr_assert(same_masks(&seen.inside, &host));
  cr_assert(same_masks(&seen.after, &seen.before));
  cr_assert_eq(seen.errno_after, EDOM);
}

Test(host_masks, put_off_a_move_until_the_call_ends) {
  require_two_cpus(cpus);
  visit seen;
  filch_thread *thread = start_on_seat(&pinned, filch_placement_seat_of_cpu(&pinned, cpus[0]), make_visit, &seen);
  latch_wait(&is_inside);
  filch_thread_move(thread, filch_placement_seat_of_cpu(&pinned, cpus[1]));
  latch_open(&may_go_on);
  filch_thread_join(thread);
  const filch_affinity second = only_cpu(cpus[1]);
  cr_assert(same_masks(&seen.inside, &host));
  cr_assert(same_cpus(&seen.after.cpus, &second));
}

static void fork_inside_call(void *child) {
  *(pid_t *)child = fork();
  if (*(pid_t *)child == 0) filch_thread_disown_after_fork();
}

static void return_from_call_in_child(void *status) {
  pid_t child = -1;
  filch_thread_call_with_host_masks(fork_inside_call, &child);
  if (child == 0) _exit(has_masks(&host) ? 0 : 1);
  if (child > 0) waitpid(child, status, 0);
}

Test(host_masks, stay_with_a_child_that_was_forked_during_a_call) {
  int status = -1;
  run_on_seat(&pinned, 0, return_from_call_in_child, &status);
  cr_assert_eq(status, 0);
}
