/* What the C library's formatting, input and output read and write of the program's memory. */
#include <printf.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

#include "races/access.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
size_t REAL(strlen)(const char *text);
/* NOLINTEND(bugprone-reserved-identifier) */

static void check_text(const char *text, uintptr_t caller, bool is_write) {
  if (text != NULL) check_range(text, REAL(strlen)(text) + 1, caller, is_write, ACCESS_PLAIN);
}

/* ---- Formatting ---- */

enum { MOST_ARGUMENTS = 64 };

/* A string that has a precision need not end. */
static bool may_limit_string(const char *format) {
  for (; *format != '\0'; format++) {
    if (*format == '.' && format[1 + strspn(format + 1, "0123456789*$")] == 's') return true;
  }
  return false;
}

static void check_string_arguments(const char *format, va_list arguments, uintptr_t caller) {
  if (watching_checker() == NULL || may_limit_string(format)) return;
  int types[MOST_ARGUMENTS];
  const size_t count = smaller(parse_printf_format(format, MOST_ARGUMENTS, types), MOST_ARGUMENTS);
  va_list rest;
  va_copy(rest, arguments);
  for (size_t i = 0; i < count; i++) {
    if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) { /* NOLINT(bugprone-branch-clone): the types differ. */
      (void)va_arg(rest, long double);
    } else if (types[i] == PA_DOUBLE) {
      (void)va_arg(rest, double);
    } else {
      const char *const word = va_arg(rest, const char *); /* An integer is passed in a word too. */
      if (types[i] == PA_STRING) check_text(word, caller, false);
    }
  }
  va_end(rest);
}

WRAP(int, vfprintf, FILE *stream, const char *format, va_list arguments) {
  check_string_arguments(format, arguments, CALLER);
  return REAL(vfprintf)(stream, format, arguments);
}

#define RETURN_FORMATTED(call)                       \
  va_list arguments;                                 \
  va_start(arguments, format);                       \
  check_string_arguments(format, arguments, CALLER); \
  const int length = call;                           \
  va_end(arguments);                                 \
  return length

WRAP(int, printf, const char *format, ...) { RETURN_FORMATTED(REAL(vfprintf)(stdout, format, arguments)); }

WRAP(int, fprintf, FILE *stream, const char *format, ...) {
  RETURN_FORMATTED(REAL(vfprintf)(stream, format, arguments));
}

static int after_formatting(const char *to, size_t size, int length, uintptr_t caller) {
  if (length >= 0) check_range(to, smaller((size_t)length + 1, size), caller, true, ACCESS_PLAIN);
  return length;
}

WRAP(int, vsnprintf, char *to, size_t size, const char *format, va_list arguments) {
  check_string_arguments(format, arguments, CALLER);
  return after_formatting(to, size, REAL(vsnprintf)(to, size, format, arguments), CALLER);
}

WRAP(int, vsprintf, char *to, const char *format, va_list arguments) {
  check_string_arguments(format, arguments, CALLER);
  return after_formatting(to, SIZE_MAX, REAL(vsprintf)(to, format, arguments), CALLER);
}

WRAP(int, snprintf, char *to, size_t size, const char *format, ...) {
  RETURN_FORMATTED(after_formatting(to, size, REAL(vsnprintf)(to, size, format, arguments), CALLER));
}

WRAP(int, sprintf, char *to, const char *format, ...) {
  RETURN_FORMATTED(after_formatting(to, SIZE_MAX, REAL(vsprintf)(to, format, arguments), CALLER));
}

/* ---- Input and output ---- */

WRAP(int, puts, const char *text) {
  check_text(text, CALLER, false);
  return REAL(puts)(text);
}

WRAP(int, fputs, const char *text, FILE *stream) {
  check_text(text, CALLER, false);
  return REAL(fputs)(text, stream);
}

WRAP(char *, fgets, char *to, int size, FILE *stream) {
  char *const line = REAL(fgets)(to, size, stream);
  check_text(line, CALLER, true);
  return line;
}

WRAP(size_t, fread, void *to, size_t size, size_t count, FILE *stream) {
  const size_t done = REAL(fread)(to, size, count, stream);
  CHECK_WRITE(to, done * size);
  return done;
}

WRAP(size_t, fwrite, const void *from, size_t size, size_t count, FILE *stream) {
  const size_t done = REAL(fwrite)(from, size, count, stream);
  CHECK_READ(from, done * size);
  return done;
}

WRAP(ssize_t, read, int file, void *to, size_t size) {
  const ssize_t done = REAL(read)(file, to, size);
  if (done > 0) CHECK_WRITE(to, (size_t)done);
  return done;
}

WRAP(ssize_t, pread, int file, void *to, size_t size, off_t offset) {
  const ssize_t done = REAL(pread)(file, to, size, offset);
  if (done > 0) CHECK_WRITE(to, (size_t)done);
  return done;
}

WRAP(ssize_t, write, int file, const void *from, size_t size) {
  const ssize_t done = REAL(write)(file, from, size);
  if (done > 0) CHECK_READ(from, (size_t)done);
  return done;
}

WRAP(ssize_t, pwrite, int file, const void *from, size_t size, off_t offset) {
  const ssize_t done = REAL(pwrite)(file, from, size, offset);
  if (done > 0) CHECK_READ(from, (size_t)done);
  return done;
}

/* These are what _FILE_OFFSET_BITS=64 makes of the two. */
WRAP(ssize_t, pread64, int file, void *to, size_t size, off_t offset) __attribute__((alias("__wrap_pread")));
WRAP(ssize_t, pwrite64, int file, const void *from, size_t size, off_t offset) __attribute__((alias("__wrap_pwrite")));
