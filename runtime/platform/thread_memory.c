#include "runtime/platform/thread_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "deque/deque.h"
#include "runtime/platform/host.h"
#include "runtime/platform/process.h"

FILCH_THREAD_LOCAL void *filch_thread_memory;
static FILCH_THREAD_LOCAL bool is_memory_freed;

void *filch_thread_memory_allocate(size_t size) {
  /* The library's own threads need no watching. */
  if (is_memory_freed || (filch_host_of_thread == NULL && !filch_process_watch_thread())) return NULL;
  const int saved_errno = errno;
  const size_t whole_lines = (size + FILCH_CACHE_LINE - 1) / FILCH_CACHE_LINE * FILCH_CACHE_LINE;
  filch_thread_memory = aligned_alloc(FILCH_CACHE_LINE, whole_lines);
  errno = saved_errno;
  if (filch_thread_memory != NULL) memset(filch_thread_memory, 0, size);
  return filch_thread_memory;
}

void filch_thread_memory_free(void) {
  is_memory_freed = true;
  free(filch_thread_memory);
  filch_thread_memory = NULL;
}
