#ifndef FILCH_PLATFORM_CLOCK_H
#define FILCH_PLATFORM_CLOCK_H

#include <stdint.h>

#define FILCH_NEVER_NS INT64_MAX

/* CLOCK_MONOTONIC. */
int64_t filch_clock_ns(void);

#endif
