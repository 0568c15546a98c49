#include "runtime/platform/memory.h"

/* The simulated machine has no memory limit, whatever the host has. */
filch_memory filch_memory_read_room(const char *root) {
  (void)root;
  return (filch_memory){FILCH_UNLIMITED, FILCH_UNLIMITED};
}

filch_memory filch_memory_of_threads(uint32_t count, size_t stack_size) {
  return (filch_memory){(uint64_t)count * stack_size, (uint64_t)count * stack_size};
}
