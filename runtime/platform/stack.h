/* Memory for a thread's stack. */
#ifndef FILCH_PLATFORM_STACK_H
#define FILCH_PLATFORM_STACK_H

#include <stdbool.h>
#include <stddef.h>

/* What pthread_attr_setstack() takes. The guard lies below it. */
typedef struct filch_stack {
  char *lowest;
  size_t size;
} filch_stack;

/* The protection flags for mmap. As with libc's stacks, it allows execution only if a module of the process asks for
 * that. */
int filch_stack_protection(void);

/* Maps enough for `usable` bytes, plus what libc keeps in a thread's stack. Pages are committed as they are touched. */
bool filch_stack_map(filch_stack *stack, size_t usable);

void filch_stack_unmap(const filch_stack *stack);

/* Its size is 0 if libc cannot tell. */
filch_stack filch_stack_of_this_thread(void);

#endif
