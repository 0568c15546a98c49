/* Memory for a thread's stack. */
#ifndef FILCH_PLATFORM_STACK_H
#define FILCH_PLATFORM_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

/* What pthread_attr_setstack() takes. The guard lies below it. */
typedef struct filch_stack {
  char *lowest;
  size_t size;
} filch_stack;

/* The protection flags for mmap. As with libc's stacks, it allows execution only if a module of the process asks for
 * that. */
int filch_stack_protection(void);

/* False under qemu-user, whose madvise accepts any advice, even one that does not exist, and installs no guard. */
bool filch_is_advice_heeded(char *page);

/* After mlockall(MCL_FUTURE). */
bool filch_are_new_mappings_locked(void);

/* Address space for stacks, without access; or null. A locked mapping would be committed in full once it allowed
 * access, so it is unlocked. The caller then sets its protection and guards, and if `was_locked`, calls the second. */
char *filch_stack_reserve(size_t size, bool *was_locked);
void filch_stack_lock_as_touched(char *start, size_t size);

/* What the next function maps. */
uint64_t filch_stack_mapped_size(size_t usable);

/* Maps enough for `usable` bytes, plus what libc keeps in a thread's stack. Pages are committed as they are touched. */
bool filch_stack_map(filch_stack *stack, size_t usable);

void filch_stack_unmap(const filch_stack *stack);

/* Its size is 0 if libc cannot tell. */
filch_stack filch_stack_of_this_thread(void);

#endif
