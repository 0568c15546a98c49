/* Has the kernel refuse a system call to the test's own process, as a container's profile might. */
#ifndef FILCH_TESTS_HOST_SANDBOX_H
#define FILCH_TESTS_HOST_SANDBOX_H

#include <criterion/criterion.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline void filter_system_call(uint32_t number, uint32_t action, unsigned long flags) {
  struct sock_filter program[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 1, 0),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW), BPF_STMT(BPF_RET | BPF_K, action)};
  const struct sock_fprog filter = {sizeof program / sizeof *program, program};
  const bool is_installed = prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0 &&
                            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter) == 0;
  if (!is_installed) cr_skip_test("needs seccomp");
}

static inline void refuse_system_call(uint32_t number, uint32_t error) {
  filter_system_call(number, SECCOMP_RET_ERRNO | error, SECCOMP_FILTER_FLAG_TSYNC);
}

/* As a service manager's filter does. */
static inline void kill_for_system_call(uint32_t number) {
  filter_system_call(number, SECCOMP_RET_KILL_PROCESS, SECCOMP_FILTER_FLAG_TSYNC);
}

/* Other threads may yield, as a crowded worker does. */
static inline void kill_for_yield_of_this_thread(void) {
  filter_system_call(SYS_sched_yield, SECCOMP_RET_KILL_PROCESS, 0);
}

#endif
