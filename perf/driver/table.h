/* The results, for people to read. */
#ifndef FILCH_PERF_DRIVER_TABLE_H
#define FILCH_PERF_DRIVER_TABLE_H

#include "perf/driver/verdict.h"

/* The build, the contenders, and which of them are missing. */
void table_print_setting(void);

void table_print_contest(const contest *result, const verdicts *judged);

#endif
