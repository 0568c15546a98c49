/* Memory that is reused, adjacent or thread-local; and how much the finder itself takes. */
#include <alloca.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "tests/races/clean/parts.h"

__attribute__((noinline)) static void fill(volatile char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) bytes[i]++;
}

void reuse_memory(size_t index) {
  char fixed[40] = "";
  char variable[1 + index % 700];
  fill(fixed, sizeof fixed);
  fill(memset(variable, 0, sizeof variable), sizeof variable);
  fill(memset(alloca(index % 90 + 1), 0, index % 90 + 1), index % 90 + 1);
  char *block = calloc(1, 24);
  fill(block, 24);
  block = realloc(block, index % 50 == 0 ? 300000 : 200);
  fill(block, 24);
  free(block);
  block = strdup("copied by libc");
  fill(block, 5);
  free(block);
  if (index % 50 != 0) return;
  block = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  fill(block, 100);
  munmap(block, 8192);
}

void touch_neighbours(size_t index) {
  static volatile struct __attribute__((packed)) {
    char byte;
    int unaligned;
    char name[3];
  } neighbours[COUNT];
  if (index % 3 == 0) neighbours[index / 3].byte++;
  if (index % 3 == 1) neighbours[index / 3].unaligned++;
  if (index % 3 == 2) strncpy((char *)neighbours[index / 3].name, "ab", 3);
}

void use_thread_locals(size_t index) {
  static _Thread_local size_t calls;
  static _Thread_local char *buffer;
  errno = 0;
  calls += index;
  CHECK(calls >= index);
  if (buffer == NULL) buffer = calloc(1, 16);
  fill(buffer, 16);
}

static void lock_and_read(size_t index) {
  static volatile long shared;
  static _Atomic long buckets[16];
  if (index % 16 == 0) buckets[index / 16 % 16] += shared;
  (void)shared;
}

void run_long_loop(void) {
  struct rusage before;
  struct rusage after;
  getrusage(RUSAGE_SELF, &before);
  for_each(3000000, lock_and_read);
  getrusage(RUSAGE_SELF, &after);
  CHECK(after.ru_maxrss - before.ru_maxrss < 8192); /* In KiB, so under three bytes for each index. */
}
