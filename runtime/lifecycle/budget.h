/* A runtime's share of the memory that the process has left. The rest is the host's. */
#ifndef FILCH_LIFECYCLE_BUDGET_H
#define FILCH_LIFECYCLE_BUDGET_H

#include <filch/runtime.h>

#include "runtime/platform/memory.h"

typedef struct filch_stack_sizes {
  size_t preferred, least;
} filch_stack_sizes;

/* A size that the user has chosen is never reduced. 0 means the default. */
filch_stack_sizes filch_stack_sizes_for(size_t chosen);

/* A quarter of the room that there was at first, less what has been taken since. */
filch_memory filch_budget_of(filch_memory first_room, filch_memory room);

/* The preferred size, halved until so many threads fit the budget, or until it is the least. */
size_t filch_budget_stack_size(filch_memory budget, uint32_t threads, filch_stack_sizes sizes);

/* How many of the threads fit. */
uint32_t filch_budget_threads(filch_memory budget, uint32_t threads, size_t stack_size);

#endif
