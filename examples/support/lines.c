#include "examples/support/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"

/* Grows as it goes, because a pipe has no size. The buffer is left with at least one byte to spare. */
static char *read_bytes(const char *path, size_t *size) {
  FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
  if (stream == NULL) fail_errno(path);
  char *bytes = NULL;
  size_t capacity = 0;
  *size = 0;
  while (*size == capacity) {
    capacity = 2 * capacity + BUFSIZ;
    bytes = resize_array(bytes, capacity, 1);
    *size += fread(bytes + *size, 1, capacity - *size, stream);
  }
  if (ferror(stream)) fail_errno(path);
  fclose(stream);
  return bytes;
}

text text_read(const char *path) {
  size_t size = 0;
  text file = {.bytes = read_bytes(path, &size)};
  if (size > 0 && file.bytes[size - 1] != '\n') file.bytes[size++] = '\n';

  for (size_t i = 0; i < size; i++) file.line_count += file.bytes[i] == '\n';
  file.lines = resize_array(NULL, file.line_count, sizeof *file.lines);
  const char *start = file.bytes;
  for (size_t i = 0; i < file.line_count; i++) {
    const char *newline = memchr(start, '\n', (size_t)(file.bytes + size - start));
    file.lines[i] = (line){start, (size_t)(newline - start)};
    start = newline + 1;
  }
  return file;
}

void text_free(text *file) {
  free(file->lines);
  free(file->bytes);
}

line *lines_copy(const line *lines, size_t count) {
  return memcpy(resize_array(NULL, count, sizeof *lines), lines, count * sizeof *lines);
}

void lines_print(const line *lines, size_t count) {
  for (size_t i = 0; i < count && !ferror(stdout); i++) fwrite(lines[i].bytes, 1, lines[i].length + 1, stdout);
  finish_output();
}
