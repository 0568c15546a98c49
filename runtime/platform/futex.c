#include "runtime/platform/futex.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "runtime/platform/clock.h"

enum { NS_PER_SECOND = 1000000000 };

bool filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  const bool is_timed = deadline_ns != FILCH_NEVER_NS;
  const struct timespec deadline = {.tv_sec = deadline_ns / NS_PER_SECOND, .tv_nsec = deadline_ns % NS_PER_SECOND};
  const int saved_errno = errno;
  /* Unlike FUTEX_WAIT, this takes an absolute time on CLOCK_MONOTONIC. */
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, is_timed ? &deadline : NULL, NULL,
          FUTEX_BITSET_MATCH_ANY);
  errno = saved_errno;
  /* Asks the clock, since the kernel reports no ETIMEDOUT for a negative deadline, or while the word keeps changing. */
  return !is_timed || filch_clock_ns() < deadline_ns;
}

void filch_futex_wake(_Atomic uint32_t *word, int32_t count) {
  if (count <= 0) return; /* The kernel would still wake one thread. */
  const int saved_errno = errno;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
  errno = saved_errno;
}
