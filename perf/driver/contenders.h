/* The contenders that the build knows of, whether it could build them or not. */
#ifndef FILCH_PERF_DRIVER_CONTENDERS_H
#define FILCH_PERF_DRIVER_CONTENDERS_H

#include <stddef.h>

enum { MAX_SETTINGS = 8 };

typedef struct contender {
  const char *name;
  const char *version;                   /* May be empty. */
  const char *program;                   /* Null if it is missing. */
  const char *packages;                  /* What to install if it is. */
  const char *environment[MAX_SETTINGS]; /* NAME=VALUE, for its process alone. */
} contender;

/* CMake writes this table, which ends with a contender that has no name. */
extern const contender contenders[];

/* The compiler and flags of every contender. */
extern const char contender_build[];

#endif
