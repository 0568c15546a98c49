/* Shapes the default runtime of a test's own process, before its first use. */
#ifndef FILCH_TESTS_SUPPORT_ENVIRONMENT_H
#define FILCH_TESTS_SUPPORT_ENVIRONMENT_H

#include <stdlib.h>

/* A null value unsets it. No other thread may be reading the environment. */
static inline void set_variable(const char *name, const char *value) {
  /* NOLINTNEXTLINE(concurrency-mt-unsafe) */
  if ((value != NULL ? setenv(name, value, 1) : unsetenv(name)) != 0) abort();
}

/* Sets FILCH_WORKERS, and drops the settings that the process inherited. */
static inline void use_default_workers(const char *count) {
  set_variable("FILCH_WORKERS", count);
  set_variable("FILCH_PIN", NULL);
  set_variable("FILCH_FENCED", NULL);
  set_variable("FILCH_STACK_SIZE", NULL);
}

#endif
