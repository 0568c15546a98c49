#ifndef FILCH_SIMULATOR_SOURCE_LINES_H
#define FILCH_SIMULATOR_SOURCE_LINES_H

#include <stddef.h>

#include "perf/simulator/machine/wrap.h"

/* Gives "FILE:LINE FUNCTION" for each site, and for inlined code also the line that it was inlined into. It is for the
 * end of a run, so the texts are never freed. */
void sim_source_lines(const sim_site *sites, size_t count, const char **lines);

#endif
