#include "runtime/platform/program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *filch_program_name(void) { return program_invocation_short_name; }

const char *filch_program_variable(const char *name) { return secure_getenv(name); }

char *filch_absolute_path(const char *path) {
  if (path[0] == '/') return strdup(path);
  char *const directory = getcwd(NULL, 0);
  char *absolute = NULL;
  if (directory != NULL && asprintf(&absolute, "%s/%s", directory, path) < 0) absolute = NULL;
  free(directory);
  return absolute;
}

/* glibc and musl disagree about the result of strerror_r, but both have %m. */
filch_error_text filch_describe_errno(int error) {
  filch_error_text description;
  const int saved_errno = errno;
  errno = error;
  (void)snprintf(description.text, sizeof description.text, "%m");
  errno = saved_errno;
  return description;
}
