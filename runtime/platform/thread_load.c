#include "runtime/platform/thread_load.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "runtime/platform/errno_guard.h"

int64_t filch_read_cpu_ns(pthread_t thread) {
  clockid_t clock = 0;
  struct timespec used = {0};
  if (pthread_getcpuclockid(thread, &clock) == 0) clock_gettime(clock, &used);
  return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

bool filch_read_is_runnable(int32_t thread_id) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  char path[48];
  (void)snprintf(path, sizeof path, "/proc/self/task/%" PRId32 "/stat", thread_id);
  char start[64] = {0}; /* "ID (NAME) STATE", and then numbers. The name may hold any character. */
  FILE *const file = fopen(path, "re");
  if (file != NULL) {
    (void)!fread(start, 1, sizeof start - 1, file);
    (void)fclose(file);
  }
  filch_errno_guard_end(guard);
  const char *const name_end = strrchr(start, ')');
  return name_end != NULL && strncmp(name_end, ") R", 3) == 0;
}
