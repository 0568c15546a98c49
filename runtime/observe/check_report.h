#ifndef FILCH_OBSERVE_CHECK_REPORT_H
#define FILCH_OBSERVE_CHECK_REPORT_H

#include <stdio.h>
#include <stdlib.h>

/* Prints one line and aborts, so that a debugger or a core file shows where it happened. Only the checked build has
 * this. */
#define FILCH_STOP(format, ...) ((void)fprintf(stderr, "filch: " format "\n", __VA_ARGS__), abort())

#endif
