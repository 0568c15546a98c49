/* Many guarded stacks in one mapping, since a mapping for each would be most of a fiber's cost. */
#ifndef FILCH_PLATFORM_STACK_SLAB_H
#define FILCH_PLATFORM_STACK_SLAB_H

#include "runtime/platform/stack.h"

typedef struct filch_slab {
  char *start;
  size_t stride, count;
} filch_slab;

/* It holds from one stack up to `most`, depending on their size. */
bool filch_slab_map(filch_slab *slab, size_t stack_size, size_t most);
void filch_slab_unmap(const filch_slab *slab);

filch_stack filch_slab_stack(const filch_slab *slab, size_t index);

/* Gives the whole pages in the range back to the system. They stay usable, and read as zeros. */
void filch_release_pages(void *start, size_t size);

#endif
