/* A profile, for people to read. */
#ifndef FILCH_PERF_LAB_PROFILE_REPORT_H
#define FILCH_PERF_LAB_PROFILE_REPORT_H

#include "perf/lab/page.h"
#include "perf/lab/profile.h"

/* `cores` is the count to advise for, or 0 for none. */
void report_profile(page *out, const profile *recorded, uint64_t cores);

/* Only its sections on task sizes and worker time. The suffix goes on their headings. */
void report_profile_details(page *out, const profile *recorded, const char *suffix);

#endif
