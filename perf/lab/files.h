/* The files that the lab reads and writes. A function that gives a problem gives null for success. */
#ifndef FILCH_PERF_LAB_FILES_H
#define FILCH_PERF_LAB_FILES_H

#include "perf/lab/text.h"

enum { MAX_FILE_MIB = 256 };

/* Appends the file's text, less a byte order mark and leading spaces, and gives the problem. */
const char *file_read(const char *path, GString *content);

/* Exits if the path cannot be written. It changes nothing, so it can come before a long job. */
void file_require_writable(const char *path);

/* Whether both paths lead to one file, or would. */
bool file_is_same(const char *path, const char *other);

/* `mode` is fopen's. Complains if it fails. */
bool file_write(const char *path, const char *mode, const GString *content);

#endif
