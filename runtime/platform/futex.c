#include "runtime/platform/futex.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/timespec.h"

/* The values of <linux/futex.h>, which a musl system need not have. */
enum { WAKE_PRIVATE = 1 | 128, WAIT_BITSET_PRIVATE = 9 | 128, BITSET_MATCH_ANY = -1 };

/* The call takes the kernel's timespec, which is not libc's on a 32-bit system with a 64-bit time_t. The older call is
 * enough for our deadlines, and every kernel and sandbox knows it. Only the newest 32-bit architectures lack it. */
#if !defined(SYS_futex)
#define SYS_futex SYS_futex_time64
typedef int64_t kernel_time;
#elif defined(__x86_64__) /* Even where long has 32 bits. */
typedef int64_t kernel_time;
#else
typedef long kernel_time;
#endif

bool filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  const bool is_timed = deadline_ns != FILCH_NEVER_NS;
  const struct timespec until = filch_timespec_of(deadline_ns);
  const kernel_time deadline[2] = {(kernel_time)until.tv_sec, until.tv_nsec};
  const int saved_errno = errno;
  /* Unlike FUTEX_WAIT, this takes an absolute time on CLOCK_MONOTONIC. */
  syscall(SYS_futex, word, WAIT_BITSET_PRIVATE, expected, is_timed ? deadline : NULL, NULL, BITSET_MATCH_ANY);
  errno = saved_errno;
  /* Asks the clock, since the kernel reports no ETIMEDOUT for a negative deadline, or while the word keeps changing. */
  return !is_timed || filch_clock_ns() < deadline_ns;
}

void filch_futex_wake(_Atomic uint32_t *word, int32_t count) {
  if (count <= 0) return; /* The kernel would still wake one thread. */
  const int saved_errno = errno;
  syscall(SYS_futex, word, WAKE_PRIVATE, count, NULL, NULL, 0);
  errno = saved_errno;
}
