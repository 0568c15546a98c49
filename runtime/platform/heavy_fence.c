#include "runtime/platform/heavy_fence.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/platform/errno_guard.h"

/* The values of <linux/membarrier.h>, which a musl system need not have. */
enum { PRIVATE_EXPEDITED = 1 << 3, REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

/* A forked child inherits both the kernel's registration and this flag. */
static atomic_bool is_enabled;

static bool membarrier_succeeds(int command) {
  const int saved_errno = errno;
  const bool succeeded = syscall(SYS_membarrier, command, 0, 0) == 0;
  errno = saved_errno;
  return succeeded;
}

static bool has_one_thread(void) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  struct stat tasks;
  /* The directory has a link for each thread, and two more. */
  const bool has_one = stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == 3;
  filch_errno_guard_end(guard);
  return has_one;
}

bool filch_heavy_fence(void) { return membarrier_succeeds(PRIVATE_EXPEDITED); }

bool filch_heavy_fence_enable(void) {
  /* Acquire pairs with the store below, so that this thread's fences come after the registration. */
  if (atomic_load_explicit(&is_enabled, memory_order_acquire)) return filch_heavy_fence();
  if (!membarrier_succeeds(REGISTER_PRIVATE_EXPEDITED) || !filch_heavy_fence()) return false;
  atomic_store_explicit(&is_enabled, true, memory_order_release); /* Pairs with the load above. */
  return true;
}

bool filch_heavy_fence_enables_quickly(void) {
  return atomic_load_explicit(&is_enabled, memory_order_relaxed) || has_one_thread();
}
