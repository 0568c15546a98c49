#include "runtime/platform/stack_slab.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The guard is whole pages on every architecture, and wide so that a large frame cannot step over it. */
enum { GUARD_SIZE = 64 * 1024, SLAB_SIZE = 16 << 20 };

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

/* Linux 6.13 can guard pages without splitting their mapping. */
static bool guard(char *start) {
  return madvise(start, GUARD_SIZE, MADV_GUARD_INSTALL) == 0 || mprotect(start, GUARD_SIZE, PROT_NONE) == 0;
}

static bool map(const filch_slab *shape, char **start) {
  const size_t size = shape->count * shape->stride;
  *start = mmap(NULL, size, filch_stack_protection(), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (*start == MAP_FAILED) return false;
  madvise(*start, size, MADV_NOHUGEPAGE); /* Or the first touch could commit megabytes. */
  size_t guarded = 0;
  while (guarded < shape->count && guard(*start + guarded * shape->stride)) guarded++;
  if (guarded < shape->count) munmap(*start, size);
  return guarded == shape->count;
}

bool filch_slab_map(filch_slab *slab, size_t stack_size, size_t most) {
  if (stack_size > SIZE_MAX / 2) return false;
  slab->stride = ((stack_size - 1) / GUARD_SIZE + 2) * GUARD_SIZE;
  slab->count = SLAB_SIZE / slab->stride + 1;
  if (slab->count > most) slab->count = most;
  const int saved_errno = errno;
  const bool is_mapped = map(slab, &slab->start);
  errno = saved_errno;
  return is_mapped;
}

void filch_slab_unmap(const filch_slab *slab) { munmap(slab->start, slab->count * slab->stride); }

filch_stack filch_slab_stack(const filch_slab *slab, size_t index) {
  return (filch_stack){.lowest = slab->start + index * slab->stride + GUARD_SIZE, .size = slab->stride - GUARD_SIZE};
}

void filch_release_pages(void *start, size_t size) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  const size_t skipped = -(uintptr_t)start % page;
  const int saved_errno = errno;
  if (size >= skipped + page) madvise((char *)start + skipped, (size - skipped) / page * page, MADV_DONTNEED);
  errno = saved_errno;
}
