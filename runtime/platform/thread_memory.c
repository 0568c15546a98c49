#include "runtime/platform/thread_memory.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/platform/host.h"
#include "runtime/platform/process.h"

FILCH_THREAD_LOCAL void *filch_thread_memory;
static FILCH_THREAD_LOCAL bool is_memory_freed;

void *filch_thread_memory_allocate(size_t size) {
  /* The library's own threads need no watching. */
  if (is_memory_freed || (filch_host_of_thread == NULL && !filch_process_watch_thread())) return NULL;
  const int saved_errno = errno;
  filch_thread_memory = calloc(1, size);
  errno = saved_errno;
  return filch_thread_memory;
}

void filch_thread_memory_free(void) {
  is_memory_freed = true;
  free(filch_thread_memory);
  filch_thread_memory = NULL;
}
