/* What every example needs in order to be a well-behaved command. Each function exits with a message if it fails. */
#ifndef FILCH_EXAMPLES_SUPPORT_COMMAND_H
#define FILCH_EXAMPLES_SUPPORT_COMMAND_H

#include <stddef.h>
#include <stdint.h>

#define EXIT_USAGE 2

typedef struct number_argument {
  const char *name;
  uint64_t minimum;
  uint64_t maximum;
  uint64_t value; /* The default, until the command line gives another. */
} number_argument;

/* Reads up to `count` optional numbers from the command line. */
void parse_numbers(int argc, char **argv, number_argument *arguments, size_t count);

_Noreturn void fail_usage(const char *synopsis);
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Adds what errno says. */
_Noreturn void fail_errno(const char *subject);

/* Like realloc, for `count` elements; never null. */
void *resize_array(void *array, size_t count, size_t element_size);

/* Flushes stdout, and catches any earlier write error. */
void finish_output(void);

#endif
