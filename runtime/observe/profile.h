/* Starts a profile, and writes its file, which docs/profile.md describes. */
#ifndef FILCH_OBSERVE_PROFILE_H
#define FILCH_OBSERVE_PROFILE_H

#include <stdbool.h>
#include <stdio.h>

/* Called as filch_trace_begin() and filch_trace_end() are: see trace.h. */
bool filch_profile_begin(void);
void filch_profile_end(FILE *file);

#endif
