/* SVG plots, through gnuplot. Their text is the driver's own, and the directory's name never reaches a script. */
#ifndef FILCH_PERF_DRIVER_PLOT_H
#define FILCH_PERF_DRIVER_PLOT_H

#include <stdio.h>

#include "perf/driver/contest.h"

/* Makes the directory if need be, and exits if it cannot be written. */
void plot_prepare(const char *directory);

/* Gives gnuplot's input, with the terminal and the style set. Its output is DIRECTORY/NAME.svg. */
FILE *plot_begin(const char *directory, const char *name, size_t height);
void plot_end(FILE *script);

void plot_contest(const char *directory, const contest *result);

#endif
