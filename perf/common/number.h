/* Numbers on a command line. */
#ifndef FILCH_PERF_COMMON_NUMBER_H
#define FILCH_PERF_COMMON_NUMBER_H

#include <ctype.h>
#include <err.h>
#include <inttypes.h>

enum { EXIT_USAGE = 2 };

/* Gives a whole number from 1 to `most`, or exits with a message about `what`. */
static inline uint64_t parse_count(const char *what, const char *text, uint32_t most) {
  char *end;
  const uintmax_t count = strtoumax(text, &end, 10);
  if (!isdigit((unsigned char)*text) || *end != '\0' || count < 1 || count > most) {
    errx(EXIT_USAGE, "%s must be a whole number from 1 to %" PRIu32 ", not '%s'", what, most, text);
  }
  return count;
}

#endif
