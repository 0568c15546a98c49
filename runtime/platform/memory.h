/* How much more memory the process may map, and how much of that a thread takes. */
#ifndef FILCH_PLATFORM_MEMORY_H
#define FILCH_PLATFORM_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILCH_UNLIMITED UINT64_MAX

/* In bytes, or FILCH_UNLIMITED. */
typedef struct filch_memory {
  uint64_t mapped;   /* Under RLIMIT_AS; and under RLIMIT_MEMLOCK, if every new mapping is locked. */
  uint64_t writable; /* Under RLIMIT_DATA, and under strict overcommit. */
} filch_memory;

static inline bool filch_memory_is_limited(filch_memory memory) {
  return memory.mapped != FILCH_UNLIMITED || memory.writable != FILCH_UNLIMITED;
}

/* `root` goes before every path, and is "" for the real system. What cannot be read counts as unused, or unlimited. */
filch_memory filch_memory_read_room(const char *root);

/* The most that so many of the library's threads take, with what libc's allocator reserves for them. */
filch_memory filch_memory_of_threads(uint32_t count, size_t stack_size);

#endif
