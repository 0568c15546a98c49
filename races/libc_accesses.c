/* The C library is not instrumented, so these check what its memory and string functions read and write. */
#include <string.h>

#include "races/access.h"

/* ---- Memory ---- */

WRAP(void *, memcpy, void *to, const void *from, size_t size) {
  if (to != from) { /* The compilers copy a struct onto itself like this. */
    CHECK_READ(from, size);
    CHECK_WRITE(to, size);
  }
  return REAL(memcpy)(to, from, size);
}

WRAP(void *, memmove, void *to, const void *from, size_t size) {
  CHECK_READ(from, size);
  CHECK_WRITE(to, size);
  return REAL(memmove)(to, from, size);
}

WRAP(void *, memset, void *to, int value, size_t size) {
  CHECK_WRITE(to, size);
  return REAL(memset)(to, value, size);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): newer versions of clang call these. */
void *__tsan_memcpy(void *to, const void *from, size_t size) __attribute__((alias("__wrap_memcpy")));
void *__tsan_memmove(void *to, const void *from, size_t size) __attribute__((alias("__wrap_memmove")));
void *__tsan_memset(void *to, int value, size_t size) __attribute__((alias("__wrap_memset")));
/* NOLINTEND(bugprone-reserved-identifier) */

WRAP(void, bzero, void *to, size_t size) {
  CHECK_WRITE(to, size);
  REAL(bzero)(to, size);
}

WRAP(int, memcmp, const void *left, const void *right, size_t size) {
  CHECK_READ(left, size);
  CHECK_READ(right, size);
  return REAL(memcmp)(left, right, size);
}

WRAP(void *, memchr, const void *bytes, int value, size_t size) {
  char *const found = REAL(memchr)(bytes, value, size);
  CHECK_READ(bytes, found != NULL ? (size_t)(found - (const char *)bytes) + 1 : size);
  return found;
}

WRAP(void, qsort, void *elements, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  if (count > 1) CHECK_WRITE(elements, count * size);
  REAL(qsort)(elements, count, size, compare);
}

WRAP(void, qsort_r, void *elements, size_t count, size_t size, int (*compare)(const void *, const void *, void *),
     void *context) {
  if (count > 1) CHECK_WRITE(elements, count * size);
  REAL(qsort_r)(elements, count, size, compare, context);
}

/* ---- Strings ---- */

WRAP(size_t, strlen, const char *text) {
  const size_t length = REAL(strlen)(text);
  CHECK_READ(text, length + 1);
  return length;
}

WRAP(size_t, strnlen, const char *text, size_t most) {
  const size_t length = REAL(strnlen)(text, most);
  CHECK_READ(text, smaller(length + 1, most));
  return length;
}

static size_t size_of(const char *text) { return REAL(strlen)(text) + 1; }
static size_t size_within(const char *text, size_t most) { return smaller(REAL(strnlen)(text, most) + 1, most); }

static size_t compared_size(const char *left, const char *right, size_t most) {
  size_t length = 0;
  while (length < most && left[length] == right[length] && left[length] != '\0') length++;
  return smaller(length + 1, most);
}

WRAP(int, strcmp, const char *left, const char *right) {
  const size_t size = compared_size(left, right, SIZE_MAX);
  CHECK_READ(left, size);
  CHECK_READ(right, size);
  return REAL(strcmp)(left, right);
}

WRAP(int, strncmp, const char *left, const char *right, size_t most) {
  const size_t size = compared_size(left, right, most);
  CHECK_READ(left, size);
  CHECK_READ(right, size);
  return REAL(strncmp)(left, right, most);
}

WRAP(char *, strchr, const char *text, int value) {
  char *const found = REAL(strchr)(text, value);
  CHECK_READ(text, found != NULL ? (size_t)(found - text) + 1 : size_of(text));
  return found;
}

WRAP(char *, strrchr, const char *text, int value) {
  CHECK_READ(text, size_of(text));
  return REAL(strrchr)(text, value);
}

WRAP(char *, strstr, const char *text, const char *part) {
  char *const found = REAL(strstr)(text, part);
  CHECK_READ(part, size_of(part));
  CHECK_READ(text, found != NULL ? (size_t)(found - text) + REAL(strlen)(part) : size_of(text));
  return found;
}

WRAP(char *, strdup, const char *text) {
  CHECK_READ(text, size_of(text));
  return REAL(strdup)(text);
}

WRAP(char *, strcpy, char *to, const char *from) {
  CHECK_READ(from, size_of(from));
  CHECK_WRITE(to, size_of(from));
  return REAL(strcpy)(to, from);
}

WRAP(char *, stpcpy, char *to, const char *from) {
  CHECK_READ(from, size_of(from));
  CHECK_WRITE(to, size_of(from));
  return REAL(stpcpy)(to, from);
}

WRAP(char *, strncpy, char *to, const char *from, size_t size) {
  CHECK_READ(from, size_within(from, size));
  CHECK_WRITE(to, size);
  return REAL(strncpy)(to, from, size);
}

WRAP(char *, strcat, char *to, const char *from) {
  CHECK_READ(from, size_of(from));
  CHECK_READ(to, size_of(to));
  CHECK_WRITE(to + REAL(strlen)(to), size_of(from));
  return REAL(strcat)(to, from);
}

WRAP(char *, strncat, char *to, const char *from, size_t most) {
  CHECK_READ(from, size_within(from, most));
  CHECK_READ(to, size_of(to));
  CHECK_WRITE(to + REAL(strlen)(to), REAL(strnlen)(from, most) + 1);
  return REAL(strncat)(to, from, most);
}
