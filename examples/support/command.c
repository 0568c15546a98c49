#include "examples/support/command.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void leave(int status) {
  exit(status); /* NOLINT(concurrency-mt-unsafe): only the main thread ever fails. */
}

static bool parse_number(const char *text, number_argument *argument) {
  if (!isdigit((unsigned char)text[0])) return false; /* strtoull would skip spaces and accept a minus sign. */
  char *end = NULL;
  errno = 0;
  const uint64_t value = strtoull(text, &end, 10);
  if (*end != '\0' || errno != 0 || value < argument->minimum || value > argument->maximum) return false;
  argument->value = value;
  return true;
}

static _Noreturn void fail_number_usage(const number_argument *arguments, size_t count) {
  fprintf(stderr, "usage: %s", program_invocation_short_name);
  for (size_t i = 0; i < count; i++) fprintf(stderr, " [%s]", arguments[i].name);
  fputc('\n', stderr);
  leave(EXIT_USAGE);
}

void parse_numbers(int argc, char **argv, number_argument *arguments, size_t count) {
  if ((size_t)argc > count + 1) fail_number_usage(arguments, count);
  for (int i = 1; i < argc; i++) {
    number_argument *argument = &arguments[i - 1];
    if (parse_number(argv[i], argument)) continue;
    warnx("%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", argument->name, argument->minimum,
          argument->maximum, argv[i]);
    fail_number_usage(arguments, count);
  }
}

void fail_usage(const char *synopsis) {
  fprintf(stderr, "usage: %s %s\n", program_invocation_short_name, synopsis);
  leave(EXIT_USAGE);
}

void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  vwarnx(format, values);
  va_end(values);
  leave(EXIT_FAILURE);
}

void fail_errno(const char *subject) { err(EXIT_FAILURE, "%s", subject); }

void *resize_array(void *array, size_t count, size_t element_size) {
  void *resized = reallocarray(array, count > 0 ? count : 1, element_size);
  if (resized == NULL) fail("not enough memory for %zu elements of %zu bytes", count, element_size);
  return resized;
}

void finish_output(void) {
  if (fflush(stdout) != 0 || ferror(stdout)) fail_errno("cannot write to standard output");
}
