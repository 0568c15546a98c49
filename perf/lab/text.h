/* Words and numbers for people. The lab never calls setlocale, so they are the same in every locale.
 *
 * The strings given here are interned: they last until exit, and equal ones have equal addresses. */
#ifndef FILCH_PERF_LAB_TEXT_H
#define FILCH_PERF_LAB_TEXT_H

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

enum { EXIT_USAGE = 2 };

extern const char text_no_memory[];

/* The interned copy. */
const char *text_kept(const char *raw);

const char *text(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Valid UTF-8, with \x1b and the like in place of whatever could steer a terminal or reorder a line. */
const char *text_printable(const char *raw);

/* Without the spaces at either end. */
const char *text_trimmed(const char *raw);

/* Trimmed, and in lower case. */
const char *text_folded(const char *raw);

/* As one word for a shell, quoted only if need be. */
const char *text_shell_word(const char *raw);

/* "1 core", "2 cores". */
const char *text_count(uint64_t count, const char *noun);

/* Three significant digits, and a unit. */
const char *text_duration(double nanoseconds);

/* One decimal below 100, and none above. */
const char *text_ratio(double ratio);

/* Rounded down, so that 100% means all. */
const char *text_percent(double part, double whole);

/* Digits alone, up to UINT64_MAX. */
bool parse_whole(const char *digits, uint64_t *number);

/* One printable line on stderr. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void quit(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
