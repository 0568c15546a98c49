/* binutils' addr2line reads the debug information. */
#include "races/source_lines.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <inttypes.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_FRAMES = 64, STATUS_OF_MISSING_COMMAND = 127 };

__attribute__((format(printf, 1, 2))) static char *format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = NULL;
  const int length = vasprintf(&text, pattern, arguments);
  va_end(arguments);
  return must_have(length >= 0 ? text : NULL);
}

/* Null at the end of the stream. */
static char *read_line(FILE *stream) {
  char *line = NULL;
  size_t capacity = 0;
  if (getline(&line, &capacity, stream) <= 0) {
    free(line);
    return NULL;
  }
  line[strcspn(line, "\n")] = '\0';
  return line;
}

static bool is_system_header(const char *place) {
  return strstr(place, "/include/c++/") != NULL || strstr(place, "/usr/include/") != NULL;
}

/* If filch's macros have made the function, the rest of its name from the program's part on. Otherwise null. */
static const char *name_given_to_macro(const char *function) {
  const char *const prefix = strstr(function, "filch_");
  const char *const link = prefix != NULL ? strstr(prefix, "_of_") : NULL;
  return link != NULL && prefix + strcspn(prefix, "(<") > link ? link + strlen("_of_") : NULL;
}

static const char *name_of(const char *function) {
  const char *const given = name_given_to_macro(function);
  if (given != NULL) return format("%.*s", (int)strcspn(given, "("), given);
  return function[0] != '?' ? format("%s", function) : "";
}

/* Higher is more use to the reader. The functions of filch's macros have a line in the user's file, but the wrong one.
 */
static int32_t usefulness(const char *function, const char *place) {
  if (place[0] == '?' || strstr(place, ":?") != NULL || strstr(place, ":0") != NULL) return 0;
  if (strstr(place, "/filch/detail/") != NULL) return 1;
  return name_given_to_macro(function) != NULL || is_system_header(place) ? 2 : 3;
}

/* Each address is followed by its frames, innermost first. The first address that has a line wins. */
static void read_frames(FILE *frames, source_line *line) {
  int32_t best = -1;
  for (char *function = NULL; (function = read_line(frames)) != NULL; free(function)) {
    if (strncmp(function, "0x", 2) == 0) {
      if (best > 0) best = INT32_MAX;
      continue;
    }
    char *const place = read_line(frames);
    char *const remark = place != NULL ? strstr(place, " (discriminator") : NULL;
    if (remark != NULL) *remark = '\0';
    const int32_t rank = place != NULL ? usefulness(function, place) : -1;
    if (rank > best) {
      best = rank;
      line->function = name_of(function);
      if (rank > 0) line->place = format("%s", place);
    }
    free(place);
  }
}

/* clang gives no line to an instruction that it has moved out of a loop, so the next few may have to speak for it. */
static char *command_for(int file, uintptr_t offset) {
  char *command = format("2>/dev/null addr2line -aCfi -e /proc/self/fd/%d", file);
  for (uintptr_t distance = 0; distance <= 128; distance += 8) {
    char *const shorter = command;
    command = format("%s 0x%" PRIxPTR, shorter, offset + distance);
    free(shorter);
  }
  return command;
}

static void complain_once(void) {
  static bool has_complained;
  if (!has_complained) fputs("filch: reports need addr2line, from binutils, to name source lines\n", stderr);
  has_complained = true;
}

static void look_up(uintptr_t instruction, source_line *line) {
  Dl_info unused;
  const struct link_map *module = NULL;
  if (dladdr1((const void *)instruction, &unused, (void **)&module, RTLD_DL_LINKMAP) == 0) module = NULL;
  const bool is_program = module == NULL || module->l_name[0] == '\0';
  const uintptr_t offset = instruction - (module != NULL ? module->l_addr : 0);
  line->function = "";
  line->place = format("%s+0x%" PRIxPTR, is_program ? program_invocation_short_name : module->l_name, offset);

  /* Naming the file by a descriptor keeps its path away from the shell. */
  FILE *const file = fopen(is_program ? "/proc/self/exe" : module->l_name, "r");
  if (file == NULL) return;
  char *const command = command_for(fileno(file), offset);
  FILE *const frames = popen(command, "re"); /* NOLINT(cert-env33-c): only numbers vary in it. */
  if (frames != NULL) {
    read_frames(frames, line);
    const int status = pclose(frames);
    if (WIFEXITED(status) && WEXITSTATUS(status) == STATUS_OF_MISSING_COMMAND) complain_once();
  }
  line->is_in_system_header = is_system_header(line->place);
  free(command);
  fclose(file);
}

const source_line *filch_race_source_of(uintptr_t instruction) {
  static table known;
  source_line *line = table_find(&known, instruction);
  if (line == NULL) {
    line = filch_race_table_add(&known, instruction, sizeof *line);
    look_up(instruction, line);
  }
  return line;
}

const source_line *filch_race_source_of_running(uintptr_t instruction) {
  const source_line *const innermost = filch_race_source_of(instruction);
  if (!innermost->is_in_system_header) return innermost;
  void *returns[MOST_FRAMES];
  const int count = backtrace(returns, MOST_FRAMES);
  int depth = 0;
  while (depth < count && (uintptr_t)returns[depth] - 1 != instruction) depth++;
  for (; depth < count; depth++) {
    const source_line *const line = filch_race_source_of((uintptr_t)returns[depth] - 1);
    if (!line->is_in_system_header) return line->function[0] != '\0' ? line : innermost;
  }
  return innermost;
}
