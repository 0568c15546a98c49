/* The C library's functions that keep state between calls, without a lock. Each call writes that state. */
#include <time.h>

#include "races/access.h"

/* These stand for state that the library hides. */
static char generator, tokenizer, calendar;

/* ---- Random numbers ---- */

WRAP(int, rand_r, unsigned *seed) {
  CHECK_WRITE(seed, sizeof *seed);
  return REAL(rand_r)(seed);
}

WRAP(double, erand48, unsigned short *state) {
  CHECK_WRITE(state, 3 * sizeof *state);
  return REAL(erand48)(state);
}

WRAP(long, nrand48, unsigned short *state) {
  CHECK_WRITE(state, 3 * sizeof *state);
  return REAL(nrand48)(state);
}

WRAP(long, jrand48, unsigned short *state) {
  CHECK_WRITE(state, 3 * sizeof *state);
  return REAL(jrand48)(state);
}

WRAP(double, drand48, void) {
  CHECK_WRITE(&generator, 1);
  return REAL(drand48)();
}

WRAP(long, lrand48, void) {
  CHECK_WRITE(&generator, 1);
  return REAL(lrand48)();
}

WRAP(long, mrand48, void) {
  CHECK_WRITE(&generator, 1);
  return REAL(mrand48)();
}

/* ---- Tokens ---- */

WRAP(char *, strtok, char *text, const char *separators) {
  CHECK_WRITE(&tokenizer, 1);
  return REAL(strtok)(text, separators);
}

WRAP(char *, strtok_r, char *text, const char *separators, char **rest) {
  CHECK_WRITE(rest, sizeof *rest);
  return REAL(strtok_r)(text, separators, rest);
}

/* ---- Times ---- */

WRAP(struct tm *, gmtime, const time_t *time) {
  CHECK_WRITE(&calendar, 1);
  return REAL(gmtime)(time);
}

WRAP(struct tm *, localtime, const time_t *time) {
  CHECK_WRITE(&calendar, 1);
  return REAL(localtime)(time);
}

WRAP(char *, ctime, const time_t *time) {
  CHECK_WRITE(&calendar, 1);
  return REAL(ctime)(time);
}

WRAP(char *, asctime, const struct tm *time) {
  CHECK_WRITE(&calendar, 1);
  return REAL(asctime)(time);
}
