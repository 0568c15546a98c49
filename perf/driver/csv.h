/* The results, for programs to read: a line for each entry that has figures. */
#ifndef FILCH_PERF_DRIVER_CSV_H
#define FILCH_PERF_DRIVER_CSV_H

#include <stdio.h>

#include "perf/driver/verdict.h"

void csv_write_heading(FILE *file);
void csv_write_contest(FILE *file, const contest *result, const verdicts *judged);

#endif
