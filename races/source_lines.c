/* binutils' addr2line reads the debug information. */
#include "races/source_lines.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Higher is more use to the reader. The functions of filch's macros have a line in the user's file, but the wrong one.
 */
static int32_t usefulness(const char *function, const char *place) {
  if (place[0] == '?' || strstr(place, ":?") != NULL || strstr(place, ":0") != NULL) return 0;
  if (strstr(place, "/filch/detail/") != NULL) return 1;
  const bool is_ours = strstr(function, "filch_") != NULL && strstr(function, "_of_") != NULL;
  return is_ours || strstr(place, "/include/c++/") != NULL || strncmp(place, "/usr/", strlen("/usr/")) == 0 ? 2 : 3;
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
      line->function = function[0] != '?' ? format("%s", function) : "";
      if (rank > 0) line->place = format("%s", place);
    }
    free(place);
  }
}

/* clang gives no line to an instruction that it has moved out of a loop, so the next few may have to speak for it. */
static char *command_for(int file, uintptr_t offset) {
  char *command = format("addr2line -aCfi -e /proc/self/fd/%d", file);
  for (uintptr_t distance = 0; distance <= 128; distance += 8) {
    char *const shorter = command;
    command = format("%s 0x%" PRIxPTR, shorter, offset + distance);
    free(shorter);
  }
  return command;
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
    (void)pclose(frames);
  }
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
