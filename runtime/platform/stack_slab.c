#include "runtime/platform/stack_slab.h"

#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* The guard is whole pages on every architecture, and wide so that a large frame cannot step over it. */
enum { GUARD_SIZE = 64 * 1024, SLAB_SIZE = 16 << 20 };

/* Unused space at each end of a slab. Valgrind takes a move of the stack pointer by less than 2,000,000 bytes for a
 * large frame, and not for a switch, so a thread's own stack must lie further away than that. */
enum { MARGIN = 2 << 20 };

/* Linux 6.13 can guard pages without splitting their mapping. */
static bool guard(char *start, bool may_advise) {
  return (may_advise && madvise(start, GUARD_SIZE, MADV_GUARD_INSTALL) == 0) ||
         mprotect(start, GUARD_SIZE, PROT_NONE) == 0;
}

static size_t mapped_size(const filch_slab *slab) { return MARGIN + slab->count * slab->stride + MARGIN; }

static bool map(filch_slab *slab) {
  bool was_locked = false;
  char *const mapping = filch_stack_reserve(mapped_size(slab), &was_locked);
  if (mapping == NULL) return false;
  slab->start = mapping + MARGIN;
  const bool is_open = mprotect(slab->start, slab->count * slab->stride, filch_stack_protection()) == 0;
  const bool may_advise = filch_is_advice_heeded(slab->start);
  size_t guarded = 0;
  while (is_open && guarded < slab->count && guard(slab->start + guarded * slab->stride, may_advise)) guarded++;
  if (guarded < slab->count) filch_slab_unmap(slab);
  if (guarded == slab->count && was_locked) filch_stack_lock_as_touched(mapping, mapped_size(slab));
  return guarded == slab->count;
}

bool filch_slab_map(filch_slab *slab, size_t stack_size, size_t most) {
  if (stack_size > SIZE_MAX / 2) return false;
  slab->stride = ((stack_size - 1) / GUARD_SIZE + 2) * GUARD_SIZE;
  slab->count = SLAB_SIZE / slab->stride + 1;
  if (slab->count > most) slab->count = most;
  const int saved_errno = errno;
  const bool is_mapped = map(slab);
  errno = saved_errno;
  return is_mapped;
}

void filch_slab_unmap(const filch_slab *slab) { munmap(slab->start - MARGIN, mapped_size(slab)); }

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
