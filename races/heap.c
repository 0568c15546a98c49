/* The allocator. These replace glibc's functions for the whole process, since libraries allocate and free the program's
 * memory too. Freeing a block writes to all of it, and an allocation starts its life afresh. */
#include "races/heap.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "races/access.h"

/* A larger block may go back to the system, and come again by other ways than these. */
enum { LARGEST_MARKED_BLOCK = 64 << 10 };

static _Atomic bool has_heap;

bool filch_race_has_heap(void) { return atomic_load(&has_heap); }

static void *as_new(void *block) {
  if (!atomic_load(&has_heap)) atomic_store(&has_heap, true);
  if (block != NULL && own_checker() != NULL) forget(own_checker(), block, malloc_usable_size(block));
  return block;
}

static void check_free(const void *block, size_t size, uintptr_t caller) {
  checker *const self = watching_checker();
  if (self != NULL && size <= LARGEST_MARKED_BLOCK) {
    check_range(block, size, caller, true, ACCESS_FREE);
    return;
  }
  for (size_t offset = 0, length = 0; self != NULL && offset < size; offset += length) {
    const char *const part = (const char *)block + offset;
    length = smaller(size - offset, PAGE_BYTES - (uintptr_t)part % PAGE_BYTES);
    if (table_find(&self->shadow.pages, (uintptr_t)part >> PAGE_BITS) != NULL) {
      check_range(part, length, caller, true, ACCESS_FREE);
    }
  }
  forget(own_checker(), block, size);
}

static void before_free(void *block, uintptr_t caller) {
  timeline *const own = filch_race_timeline;
  if (block == NULL || own == NULL || own->checker == NULL) return;
  check_free(block, malloc_usable_size(block), own->deleter != 0 ? own->deleter : caller);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */

void *malloc(size_t size) { return as_new(__libc_malloc(size)); }
void *calloc(size_t count, size_t size) { return as_new(__libc_calloc(count, size)); }
void *memalign(size_t alignment, size_t size) { return as_new(__libc_memalign(alignment, size)); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
void *valloc(size_t size) { return memalign((size_t)getpagesize(), size); }

void *pvalloc(size_t size) { return as_new(__libc_pvalloc(size)); }

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void *const block = memalign(alignment, size);
  if (block == NULL) return ENOMEM;
  *result = block;
  return 0;
}

void *realloc(void *block, size_t size) {
  before_free(block, CALLER);
  void *const moved = __libc_realloc(block, size);
  (void)as_new(moved == NULL && size > 0 ? block : moved);
  return moved;
}

void free(void *block) {
  before_free(block, CALLER);
  __libc_free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void *as_mapped(void *address, size_t size) {
  if (address != MAP_FAILED) forget(own_checker(), address, size);
  return address;
}

WRAP(void *, mmap, void *hint, size_t size, int protection, int flags, int file, off_t offset) {
  return as_mapped(REAL(mmap)(hint, size, protection, flags, file, offset), size);
}

WRAP(void *, mmap64, void *hint, size_t size, int protection, int flags, int file, off64_t offset) {
  return as_mapped(REAL(mmap64)(hint, size, protection, flags, file, offset), size);
}

WRAP(void *, mremap, void *old, size_t old_size, size_t size, int flags, void *target) {
  void *const moved = REAL(mremap)(old, old_size, size, flags, target);
  if (moved != MAP_FAILED) forget(own_checker(), old, old_size);
  return as_mapped(moved, size);
}

WRAP(int, munmap, void *address, size_t size) {
  const int result = REAL(munmap)(address, size);
  if (result != 0) return result;
  check_free(address, size, CALLER);
  forget(own_checker(), address, size);
  return 0;
}
