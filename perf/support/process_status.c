#include "perf/support/process_status.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint64_t process_status(const char *field) {
  FILE *const status = fopen("/proc/self/status", "re");
  if (status == NULL) err(EXIT_FAILURE, "cannot open /proc/self/status");
  const size_t length = strlen(field);
  char line[256];
  while (fgets(line, sizeof line, status) != NULL) {
    if (strncmp(line, field, length) != 0 || line[length] != ':') continue;
    fclose(status);
    return strtoull(line + length + 1, NULL, 10);
  }
  errx(EXIT_FAILURE, "/proc/self/status lacks %s", field);
}
