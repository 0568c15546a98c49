#include "perf/driver/entry.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads the number after `mark`, if the text starts with that mark. */
static uint64_t take_suffix(const char **text, char mark, uint64_t otherwise) {
  if (**text != mark) return otherwise;
  char *end;
  const uint64_t number = strtoull(*text + 1, &end, 10);
  *text = end;
  return number;
}

static bool take_mark(const char **text, char mark) {
  const bool is_there = **text == mark;
  *text += is_there;
  return is_there;
}

static const contender *find_contender(const char *name, size_t length) {
  for (const contender *found = contenders; found->name != NULL; found++) {
    if (strlen(found->name) == length && strncmp(found->name, name, length) == 0) return found;
  }
  errx(EXIT_FAILURE, "the entry %s names no contender", name);
}

void entry_init(entry *created, const char *label, const char *kernel, uint64_t size) {
  const size_t name_length = strcspn(label, "/*=@+");
  const contender *const named = find_contender(label, name_length);
  const char *suffix = label + name_length;
  const uint64_t workers = take_suffix(&suffix, '/', 1);
  const uint64_t scale = take_suffix(&suffix, '*', 1);
  const uint64_t own_size = take_suffix(&suffix, '=', size * scale);
  const bool is_tuned = take_mark(&suffix, '@');
  const bool has_rival = take_mark(&suffix, '+');
  if (*suffix != '\0') errx(EXIT_FAILURE, "the entry %s is not CONTENDER[/WORKERS][*SCALE][=SIZE][@][+]", label);
  *created = (entry){.contender = named,
                     .kernel = kernel,
                     .workers = (uint32_t)workers,
                     .size = own_size,
                     .is_tuned = is_tuned,
                     .has_rival = has_rival,
                     .state = named->program != NULL ? ENTRY_SOUND : ENTRY_SKIPPED};
  snprintf(created->label, sizeof created->label, "%s", label);
}
