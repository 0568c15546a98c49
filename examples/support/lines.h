/* A file as an array of lines. A line is any bytes up to a newline, NUL and CR included. */
#ifndef FILCH_EXAMPLES_SUPPORT_LINES_H
#define FILCH_EXAMPLES_SUPPORT_LINES_H

#include <stddef.h>

typedef struct line {
  const char *bytes; /* A newline follows them, even where the file had none. */
  size_t length;
} line;

typedef struct text {
  char *bytes;
  line *lines;
  size_t line_count;
} text;

/* The path "-" means standard input. Exits with a message if the file cannot be read. */
text text_read(const char *path);
void text_free(text *file);

/* The caller frees the copy. It shares the bytes of the original. */
line *lines_copy(const line *lines, size_t count);

/* Writes to standard output, or exits with a message. */
void lines_print(const line *lines, size_t count);

#endif
