#include "perf/simulator/machine/source_lines.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 256, TEXT_SIZE = 1024 };

static FILE *start_addr2line(const sim_site *sites, size_t count) {
  char command[TEXT_SIZE + BATCH * sizeof " 0xffffffffffffffff"];
  char *next = command + sprintf(command, "addr2line --addresses --functions --inlines -e /proc/%d/exe", getpid());
  /* A site is a return address, so the call lies just before it. */
  for (size_t i = 0; i < count; i++) next += sprintf(next, " %p", (const void *)((uintptr_t)sites[i] - 1));
  return popen(command, "r"); /* NOLINT(cert-env33-c): the command holds only numbers. */
}

/* Drops the line's end, addr2line's note on a discriminator, and the leading "./" of the checkout. */
static const char *trim(char *text) {
  text[strcspn(text, "\n")] = '\0';
  char *const note = strstr(text, " (discriminator");
  if (note != NULL) *note = '\0';
  while (strncmp(text, "./", 2) == 0) text += 2;
  return text;
}

/* For each site addr2line prints the address, and then a function and a place for each frame, innermost first. */
static void name_batch(const sim_site *sites, size_t count, const char **lines) {
  FILE *const answers = start_addr2line(sites, count);
  if (answers == NULL) return;
  char function[TEXT_SIZE];
  char place[TEXT_SIZE];
  size_t seen = 0;
  uint32_t depth = 0;
  while (fgets(function, sizeof function, answers) != NULL) {
    if (strncmp(function, "0x", 2) == 0) {
      seen++;
      depth = 0;
    } else if (fgets(place, sizeof place, answers) != NULL && seen >= 1 && seen <= count && depth < 2) {
      char *text = NULL;
      const int length = depth++ == 0 ? asprintf(&text, "%s %s", trim(place), trim(function))
                                      : asprintf(&text, "%s, in %s", lines[seen - 1], trim(place));
      if (length >= 0) lines[seen - 1] = text;
    }
  }
  pclose(answers);
}

void sim_source_lines(const sim_site *sites, size_t count, const char **lines) {
  for (size_t i = 0; i < count; i++) lines[i] = "(addr2line failed)";
  for (size_t i = 0; i < count; i += BATCH) name_batch(sites + i, count - i < BATCH ? count - i : BATCH, lines + i);
}
