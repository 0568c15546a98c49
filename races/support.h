/* What every part of the race finder needs: memory that it does not watch, and a way to stand in for a function. */
#ifndef FILCH_RACES_SUPPORT_H
#define FILCH_RACES_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are glibc's and the linker's. */

/* Defines what the program calls in place of a function, which stays available as REAL(name). CMakeLists.txt collects
 * the names, and gives the linker a --wrap for each. */
#define WRAP(type, name, ...)      \
  type __real_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__)
#define REAL(name) __real_##name

/* The compiler may call these anywhere, and the finder's own copies are not the program's accesses. */
__asm__(".set memcpy, __real_memcpy\n.set memmove, __real_memmove\n.set memset, __real_memset");

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_pvalloc(size_t size);
void __libc_free(void *block);

/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses) */

/* An address inside the instruction that called this function. */
#define CALLER ((uintptr_t)__builtin_return_address(0) - 1)

/* Prints why the finder cannot go on, and ends the process. */
_Noreturn void filch_race_stop(const char *reason);

static inline void *must_have(void *block) {
  if (block == NULL) filch_race_stop("it has run out of memory; try a smaller input");
  return block;
}

static inline void *allocate(size_t size) { return must_have(__libc_malloc(size)); }
static inline void *allocate_zeroed(size_t count, size_t size) { return must_have(__libc_calloc(count, size)); }
static inline void deallocate(void *block) { __libc_free(block); }

/* Returns the array, with room for one more than `count` elements. */
static inline void *with_room(void *array, size_t count, size_t *capacity, size_t size) {
  if (count < *capacity) return array;
  *capacity = 2 * count + 4;
  return must_have(__libc_realloc(array, *capacity * size));
}

static inline size_t smaller(size_t left, size_t right) { return left < right ? left : right; }

#endif
