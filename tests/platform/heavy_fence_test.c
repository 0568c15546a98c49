#include "runtime/platform/heavy_fence.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/platform/masks.h"

static void enable_or_skip(void) {
  if (!filch_heavy_fence_enable()) cr_skip_test("the kernel refuses membarrier");
}

/* Puts this test's process in a sandbox. */
static void forbid_membarrier(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog filter = {.len = sizeof rules / sizeof *rules, .filter = rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) != 0 ||
      prctl(PR_SET_SECCOMP, (unsigned long)SECCOMP_MODE_FILTER, &filter) != 0) {
    cr_skip_test("no seccomp");
  }
}

static bool fences(void *unused) {
  (void)unused;
  return filch_heavy_fence();
}

static int is_thread(const struct dirent *entry) { return entry->d_name[0] != '.'; }

/* A sanitizer or an emulator may keep a thread of its own, even in a child. */
static bool is_quick_if_alone(void *unused) {
  (void)unused;
  struct dirent **threads = NULL;
  return filch_heavy_fence_enables_quickly() == (scandir("/proc/self/task", &threads, is_thread, NULL) == 1);
}

static void *ask_if_quick(void *answer) {
  *(bool *)answer = filch_heavy_fence_enables_quickly();
  return NULL;
}

Test(heavy_fence, works_once_enabled_and_after_fork) {
  enable_or_skip();
  cr_assert(filch_heavy_fence());
  cr_assert(holds_in_child(fences, NULL));
}

Test(heavy_fence, is_quick_to_enable_with_one_thread_or_a_second_time) {
  cr_assert(holds_in_child(is_quick_if_alone, NULL));
  bool is_quick = true;
  run_on_outside_thread(ask_if_quick, &is_quick);
  cr_assert_not(is_quick);
  enable_or_skip();
  run_on_outside_thread(ask_if_quick, &is_quick);
  cr_assert(is_quick);
}

Test(heavy_fence, cannot_be_enabled_in_a_sandbox) {
  forbid_membarrier();
  errno = EDOM;
  const bool is_enabled = filch_heavy_fence_enable();
  cr_assert_eq(errno, EDOM);
  cr_assert_not(is_enabled);
}

Test(heavy_fence, reports_a_sandbox_that_came_later) {
  enable_or_skip();
  forbid_membarrier();
  cr_assert_not(filch_heavy_fence());
}
