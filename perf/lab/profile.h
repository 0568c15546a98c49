/* A profile, as FILCH_PROFILE writes it and docs/profile.md describes it. */
#ifndef FILCH_PERF_LAB_PROFILE_H
#define FILCH_PERF_LAB_PROFILE_H

#include "perf/lab/prediction.h"

enum { PROFILE_VERSION = 1, MAX_BOUNDS = 63 };

/* Who chose the sizes of a site's tasks. */
typedef enum sizer { SIZER_UNRECORDED, SIZER_USER, SIZER_LIBRARY } sizer;

typedef struct site {
  const char *name;
  const char *kind;
  sizer sized_by;
  uint64_t count;
  uint64_t self_ns;
  uint64_t histogram[MAX_BOUNDS + 1]; /* Bucket i ends at bound i, and the last never does. */
} site;

typedef struct worker {
  const char *name;
  uint64_t working_ns;
  uint64_t stealing_ns;
  uint64_t asleep_ns;
  uint64_t steals;
} worker;

typedef struct threshold {
  const char *name;
  uint64_t default_value;
  uint64_t value;
} threshold;

typedef struct profile {
  const char *program;
  task_graph graph;
  uint64_t elapsed_ns;
  uint64_t correction_ns;
  uint64_t bounds_ns[MAX_BOUNDS];
  size_t bound_count;
  site *sites; /* Most work first. */
  size_t site_count;
  worker *workers;
  size_t worker_count;
  threshold *thresholds;
  size_t threshold_count;
} profile;

/* Gives the problem, or null. Free the result either way. */
const char *profile_parse(const GString *content, profile *result);
void profile_free(profile *recorded);

/* Matches as the library does, whatever the letter case and the spaces at either end. */
bool is_same_threshold(const char *name, const char *other);

/* Null if the program did not declare it. */
const threshold *profile_threshold(const profile *recorded, const char *name);

#endif
