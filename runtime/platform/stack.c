/* The library maps its threads' stacks itself, because libc's count against the overcommit limit in full, and may take
 * huge pages. */
#include "runtime/platform/stack.h"

#include <link.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/platform/errno_guard.h"

/* These sizes are whole pages on every architecture. The guard is wide so that a large frame cannot step over it. The
 * margin holds libc's thread descriptor and spare thread-local storage, and the extra room that sanitizers require. */
enum { GUARD_SIZE = 256 * 1024, MARGIN = 256 * 1024, BARRIER_SIZE = 64 * 1024 };

enum { LOCK_ON_FAULT = 1, NO_SUCH_ADVICE = INT16_MAX };

typedef struct stack_needs {
  size_t libc_share; /* libc carves static thread-local storage out of the stack. */
  bool holds_code;   /* GNU C's nested functions put trampolines there. */
} stack_needs;

static int add_module_needs(struct dl_phdr_info *module, size_t module_size, void *total) {
  (void)module_size;
  stack_needs *const needs = total;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *const header = &module->dlpi_phdr[i];
    if (header->p_type == PT_TLS) needs->libc_share += header->p_memsz + 2 * header->p_align;
    if (header->p_type == PT_GNU_STACK && (header->p_flags & PF_X)) needs->holds_code = true;
  }
  return 0;
}

/* The result is cached, since dl_iterate_phdr takes the loader's lock, which a forked child may find held for good. */
static stack_needs needs_of_process(void) {
  static atomic_size_t libc_share;
  static atomic_bool holds_code;
  stack_needs needs = {.libc_share = atomic_load_explicit(&libc_share, memory_order_acquire)}; /* Pairs with below. */
  needs.holds_code = atomic_load_explicit(&holds_code, memory_order_relaxed);
  if (needs.libc_share != 0) return needs;
  needs.libc_share = MARGIN;
  dl_iterate_phdr(add_module_needs, &needs);
  atomic_store_explicit(&holds_code, needs.holds_code, memory_order_relaxed);
  atomic_store_explicit(&libc_share, needs.libc_share, memory_order_release); /* Pairs with the first load. */
  return needs;
}

int filch_stack_protection(void) { return PROT_READ | PROT_WRITE | (needs_of_process().holds_code ? PROT_EXEC : 0); }

static char *map_without_access(size_t size) {
  char *const start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  return start != MAP_FAILED ? start : NULL;
}

bool filch_is_advice_heeded(char *page) { return madvise(page, 1, NO_SUCH_ADVICE) != 0; }

/* For a new mapping. The kernel will not discard locked pages. */
static bool is_locked(char *start) { return madvise(start, 1, MADV_DONTNEED) != 0 && errno == EINVAL; }

bool filch_are_new_mappings_locked(void) {
  char *const page = map_without_access(1);
  if (page == NULL) return errno == EAGAIN;
  const bool are_locked = is_locked(page);
  munmap(page, 1);
  return are_locked;
}

char *filch_stack_reserve(size_t size, bool *was_locked) {
  char *const start = map_without_access(size);
  if (start == NULL) return NULL;
  /* Sanitizers replace munlock by a function that does nothing. */
  *was_locked = is_locked(start) && syscall(SYS_munlock, start, size) == 0;
  /* With huge pages, the first touch could commit megabytes. The call fails, harmlessly, on a kernel without them. */
  madvise(start, size, MADV_NOHUGEPAGE);
  return start;
}

void filch_stack_lock_as_touched(char *start, size_t size) { syscall(SYS_mlock2, start, size, LOCK_ON_FAULT); }

uint64_t filch_stack_mapped_size(size_t usable) {
  return ((uint64_t)usable + needs_of_process().libc_share + GUARD_SIZE - 1) / GUARD_SIZE * GUARD_SIZE + GUARD_SIZE;
}

/* A later mlockall commits each mapping from its start, and gives up at a page that faults. So where the kernel can
 * guard pages inside a mapping, as Linux 6.13 can, the stack's mapping begins with the last part of its guard. */
static bool open_up(const filch_stack *stack) {
  char *const barrier = stack->lowest - BARRIER_SIZE;
  const bool has_barrier = filch_is_advice_heeded(barrier) && madvise(barrier, BARRIER_SIZE, MADV_GUARD_INSTALL) == 0;
  char *const start = has_barrier ? barrier : stack->lowest;
  return mprotect(start, (size_t)(stack->lowest - start) + stack->size, filch_stack_protection()) == 0;
}

bool filch_stack_map(filch_stack *stack, size_t usable) {
  if (usable > SIZE_MAX / 2) return false;
  const size_t size = (size_t)filch_stack_mapped_size(usable);
  bool was_locked = false;
  char *const guard = filch_stack_reserve(size, &was_locked);
  if (guard == NULL) return false;
  *stack = (filch_stack){.lowest = guard + GUARD_SIZE, .size = size - GUARD_SIZE};
  if (!open_up(stack)) {
    filch_stack_unmap(stack);
    return false;
  }
  if (was_locked) filch_stack_lock_as_touched(guard, size);
  return true;
}

void filch_stack_unmap(const filch_stack *stack) { munmap(stack->lowest - GUARD_SIZE, GUARD_SIZE + stack->size); }

/* Of the main thread's stack, musl reports only the part that has been touched. It may grow to its limit, which counts
 * from the very top, where the kernel puts the program's path. */
static filch_stack with_room_to_grow(filch_stack stack) {
#ifndef __GLIBC__
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= SIZE_MAX / 2) return (filch_stack){0};
  const size_t reach = getauxval(AT_EXECFN) - (uintptr_t)stack.lowest;
  if (reach < limit.rlim_cur) {
    stack.lowest -= limit.rlim_cur - reach;
    stack.size += limit.rlim_cur - reach;
  }
#endif
  return stack;
}

filch_stack filch_stack_of_this_thread(void) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  void *lowest = NULL;
  size_t size = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  const filch_stack stack = with_room_to_grow((filch_stack){.lowest = lowest, .size = size});
  filch_errno_guard_end(guard);
  return stack;
}
