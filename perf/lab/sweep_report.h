/* A sweep, for people to read. */
#ifndef FILCH_PERF_LAB_SWEEP_REPORT_H
#define FILCH_PERF_LAB_SWEEP_REPORT_H

#include "perf/lab/page.h"
#include "perf/lab/sweep_file.h"

/* `cores` is the count to recommend for, or 0 for the most workers that were timed. */
void report_sweep(page *out, const sweep_results *results, uint64_t cores);

#endif
