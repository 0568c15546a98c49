#include "runtime/lifecycle/environment.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "runtime/platform/program.h"

typedef struct variable {
  const char *name;
  char text[40]; /* Trimmed, printable, and empty if unset. One that is too long ends in dots, so is never valid. */
} variable;

static void copy_printably(char *copy, size_t room, const char *text, size_t length) {
  for (size_t i = 0; i < length && i < room; i++) copy[i] = iscntrl((unsigned char)text[i]) ? '?' : text[i];
  if (length > room) memset(&copy[room - 3], '.', 3);
}

static variable read_variable(const char *name) {
  variable result = {.name = name};
  const char *value = filch_program_variable(name);
  if (value == NULL) return result;
  while (isspace((unsigned char)*value)) value++;
  size_t length = strlen(value);
  while (length > 0 && isspace((unsigned char)value[length - 1])) length--;
  copy_printably(result.text, sizeof result.text - 1, value, length);
  return result;
}

void filch_warn_of_variable(const char *name, const char *text, size_t length, const char *reason) {
  char printable[256] = "";
  copy_printably(printable, sizeof printable - 1, text, length);
  (void)fprintf(stderr, "filch: ignoring %s=%s: %s\n", name, printable, reason);
}

static void warn(const variable *unusable, const char *expected) {
  filch_warn_of_variable(unusable->name, unusable->text, strlen(unusable->text), expected);
}

/* Returns the index of the word. The first is the default. */
static int32_t read_choice(const char *name, const char *const *words, const char *expected) {
  const variable choice = read_variable(name);
  for (int32_t i = 0; words[i] != NULL; i++) {
    if (strcasecmp(choice.text, words[i]) == 0) return i;
  }
  if (choice.text[0] != '\0') warn(&choice, expected);
  return 0;
}

/* How far a unit such as "k", "MB" or "GiB" shifts its number, or -1 if it is no unit. */
static int32_t shift_of_unit(const char *unit) {
  static const char *const units[][3] = {{"", "b", ""}, {"k", "kb", "kib"}, {"m", "mb", "mib"}, {"g", "gb", "gib"}};
  for (int32_t i = 0; i < 4 * 3; i++) {
    if (strcasecmp(unit + strspn(unit, " "), units[i / 3][i % 3]) == 0) return 10 * (i / 3);
  }
  return -1;
}

/* Returns 0, the default, unless the variable holds a number within the bounds. */
static size_t read_number(const char *name, uint64_t least, uint64_t most, bool has_unit, const char *expected) {
  const variable number = read_variable(name);
  if (number.text[0] == '\0') return 0;
  char *unit = NULL;
  const uint64_t value = strtoull(number.text, &unit, 10);
  const int32_t shift = has_unit || *unit == '\0' ? shift_of_unit(unit) : -1;
  const uint64_t bound = most < SIZE_MAX ? most : SIZE_MAX;
  if (number.text[0] != '-' && shift >= 0 && value <= bound >> shift && value << shift >= least) {
    return (size_t)(value << shift);
  }
  warn(&number, expected);
  return 0;
}

static size_t read_workers(void) {
  if (strcasecmp(read_variable("FILCH_WORKERS").text, "all") == 0) return FILCH_ALL_CPUS;
  return read_number("FILCH_WORKERS", 1, FILCH_MAX_WORKERS, false, "expected a whole number from 1 to 4096, or all");
}

filch_runtime_config filch_config_from_environment(void) {
  static const char *const pinnings[] = {
      [FILCH_PIN_AUTO] = "auto", [FILCH_PIN_ON] = "on", [FILCH_PIN_OFF] = "off", NULL};
  static const char *const switches[] = {"off", "on", NULL};
  filch_runtime_config config = {0};
  config.workers = read_workers();
  config.pinning = (filch_pinning)read_choice("FILCH_PIN", pinnings, "expected auto, on or off");
  config.fenced = read_choice("FILCH_FENCED", switches, "expected on or off");
  config.stack_size = read_number("FILCH_STACK_SIZE", FILCH_MIN_STACK_SIZE, FILCH_MAX_STACK_SIZE, true,
                                  "expected a size from 64K to 64G");
  return config;
}
