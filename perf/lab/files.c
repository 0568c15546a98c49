#include "perf/lab/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *read_all(FILE *stream, GString *content) {
  char block[BUFSIZ];
  for (size_t length; (length = fread(block, 1, sizeof block, stream)) > 0;) {
    if (memchr(block, '\0', length) != NULL) return "it is not UTF-8 text, as profiles and sweep results are";
    g_string_append_len(content, block, (gssize)length);
    if (content->len > (size_t)MAX_FILE_MIB << 20) return text("it is larger than the limit of %d MiB", MAX_FILE_MIB);
  }
  return ferror(stream) ? g_strerror(errno) : NULL;
}

const char *file_read(const char *path, GString *content) {
  FILE *const stream = fopen(path, "re");
  if (stream == NULL) return g_strerror(errno);
  const char *const problem = read_all(stream, content);
  fclose(stream);
  if (problem != NULL) return problem;

  const size_t mark = strncmp(content->str, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  g_string_erase(content, 0, (gssize)(mark + strspn(content->str + mark, " \t\r\n")));
  return content->len == 0 ? "it is empty" : NULL;
}

void file_require_writable(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR)) quit(EXIT_FAILURE, "cannot write %s: %s", path, g_strerror(EISDIR));
  const int created = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (created >= 0) {
    close(created);
    unlink(path);
  } else if (errno != EEXIST || (access(path, W_OK) != 0 && errno != ENOENT)) { /* A link may lead to a new file. */
    quit(EXIT_FAILURE, "cannot write %s: %s", path, g_strerror(errno));
  }
}

bool file_is_same(const char *path, const char *other) {
  struct stat first;
  struct stat second;
  if (stat(path, &first) == 0 && stat(other, &second) == 0) {
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
  }
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  g_autofree char *other_whole = g_canonicalize_filename(other, NULL);
  return strcmp(whole, other_whole) == 0;
}

bool file_write(const char *path, const char *mode, const GString *content) {
  FILE *const stream = fopen(path, mode);
  if (stream != NULL) {
    const bool is_whole = fwrite(content->str, 1, content->len, stream) == content->len;
    if (fclose(stream) == 0 && is_whole) return true;
  }
  complain("cannot write %s: %s", path, g_strerror(errno));
  return false;
}
