/* A profile's beginning, and its file, which docs/profile.md describes. */
#ifndef FILCH_OBSERVE_PROFILE_H
#define FILCH_OBSERVE_PROFILE_H

#include <stdbool.h>
#include <stdio.h>

/* As their namesakes in trace.h. */
bool filch_profile_begin(void);
void filch_profile_end(FILE *file);

#endif
