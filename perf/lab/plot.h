/* gnuplot scripts, and running them.
 *
 * gnuplot gives a meaning to backticks, quotes, backslashes, % and &#, and differently in each place. So users' text is
 * never quoted for it: a name goes in the page's caption, and into a script only through plot_label. */
#ifndef FILCH_PERF_LAB_PLOT_H
#define FILCH_PERF_LAB_PLOT_H

#include "perf/lab/text.h"

/* Line types 1 to 6 are the colours for data, and this one is for guides. */
#define PLOT_GUIDE "with lines dashtype 2 linecolor '#566070'"

/* The start of a script, with the common style. The height is in pixels. */
GString *plot_start(size_t height, const char *x_label, const char *y_label);

/* The name if it is short, and has only ASCII letters, digits, spaces and "_.-"; or else the stand-in. */
const char *plot_label(const char *name, const char *stand_in);

/* Gives the problem, or null and an SVG to free. */
const char *plot_draw(const GString *script, char **svg);

#endif
