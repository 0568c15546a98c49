/* One block on the heap for each thread that asks for it, for state that is too large to be thread-local. Every thread
 * of the process pays for a thread-local variable, and a plugin has little room for them. */
#ifndef FILCH_PLATFORM_THREAD_MEMORY_H
#define FILCH_PLATFORM_THREAD_MEMORY_H

#include <stddef.h>

#include "runtime/platform/thread_local.h"

/* The calling thread's block, or null. */
extern FILCH_THREAD_LOCAL void *filch_thread_memory;

/* For a thread without a block. Returns it zeroed, on cache lines of its own; or null if there is no memory, or nothing
 * would free it. */
void *filch_thread_memory_allocate(size_t size);

/* When the thread ends, or unloads the library. It gets no block after this. */
void filch_thread_memory_free(void);

#endif
