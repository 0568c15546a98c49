#include "perf/lab/program.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "perf/lab/files.h"

program program_start(const options *chosen) {
  const char *const inherited = g_getenv("FILCH_THRESHOLDS");
  return (program){chosen, supervisor_start(), g_strsplit(inherited != NULL ? inherited : "", ",", -1)};
}

void program_finish(program *subject) {
  g_strfreev(subject->held);
  supervisor_finish(&subject->watch);
}

const char *program_command(const program *subject) {
  g_autoptr(GString) command = g_string_new(NULL);
  if (subject->held[0] != NULL) {
    g_string_printf(command, "FILCH_THRESHOLDS=%s", text_shell_word(g_getenv("FILCH_THRESHOLDS")));
  }
  for (char **word = subject->chosen->operands; *word != NULL; word++) {
    g_string_append_printf(command, " %s", text_shell_word(*word));
  }
  const char *const input = subject->chosen->input_path;
  if (input != NULL) g_string_append_printf(command, " < %s", text_shell_word(input));
  return text_trimmed(command->str);
}

const char *program_held_name(const char *entry) { return text_trimmed(text("%.*s", (int)strcspn(entry, "="), entry)); }

static char **environment_for(const program *subject, const setting *given, const char *profile_path) {
  g_autoptr(GString) thresholds = g_string_new(NULL);
  if (given->threshold[0] != '\0') g_string_printf(thresholds, ",%s=%" PRIu64, given->threshold, given->value);
  for (char **entry = subject->held; *entry != NULL; entry++) {
    if (is_same_threshold(program_held_name(*entry), given->threshold)) continue;
    g_string_append_printf(thresholds, ",%s", *entry);
  }
  const char *const settings[][2] = {{"FILCH_WORKERS", text("%" PRIu64, given->workers)},
                                     {"FILCH_THRESHOLDS", thresholds->len > 0 ? thresholds->str + 1 : NULL},
                                     {"FILCH_PROFILE", profile_path},
                                     {"FILCH_TRACE", NULL}};
  char **environment = g_get_environ();
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    environment = settings[i][1] != NULL ? g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE)
                                         : g_environ_unsetenv(environment, settings[i][0]);
  }
  return environment;
}

static const char *run(program *subject, measurement *result, const char *profile_path, GString *output) {
  const options *const chosen = subject->chosen;
  const process_request request = {.words = chosen->operands,
                                   .environment = environment_for(subject, &result->given, profile_path),
                                   .input_path = chosen->input_path != NULL ? chosen->input_path : "/dev/null",
                                   .label = chosen->time_label,
                                   .timeout_s = chosen->timeout_s};
  const char *const failure = process_run(&subject->watch, &request, output, &result->time_ns);
  g_strfreev(request.environment);
  return failure;
}

/* 0 if it is not a unit of time. */
static double nanoseconds_in(const char *unit) {
  static const struct {
    const char *pattern;
    double nanoseconds;
  } units[] = {{"^(ns|nsecs?|nanoseconds?)\\b", 1},
               {"^((u|\\xc2\\xb5|\\xce\\xbc)(s|secs?)|microseconds?)\\b", 1e3},
               {"^(ms|msecs?|milliseconds?)\\b", 1e6},
               {"^((s|secs?|seconds?)\\b|$)", 1e9}};
  for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
    if (g_regex_match_simple(units[i].pattern, unit, G_REGEX_CASELESS | G_REGEX_RAW, 0)) return units[i].nanoseconds;
  }
  return 0;
}

/* "1,250" may be a thousand and more, or a little over one. "0,250", "1,25" and "1250,000" can only be decimals. */
static bool may_group_thousands(const char *number) {
  return g_regex_match_simple("^\\+?[1-9]\\d{0,2}(,\\d{3}(?![\\deE])|\\.\\d{3}[.,]\\d)", number, G_REGEX_RAW, 0);
}

static const char *read_own_time(const char *output, const char *label, uint64_t *time_ns) {
  const char *const found = g_strrstr(output, label);
  if (found == NULL) return text("it did not print '%s', which --time-after looks for", label);
  const char *rest = found + strlen(label);
  rest += strspn(rest, " \t:=");
  g_autofree char *line = g_strndup(rest, MIN(strcspn(rest, "\r\n"), 64));
  const char *const shown = text("%s", line);
  if (may_group_thousands(line)) {
    return text(
        "after '%s' it printed '%s', which may have a thousands separator; print the time without one, and "
        "not with three digits after a decimal comma",
        label, shown);
  }
  char *unit = NULL;
  const double amount = g_ascii_strtod(g_strdelimit(line, ",", '.'), &unit); /* The program may use a decimal comma. */
  const double nanoseconds = round(amount * nanoseconds_in(g_strstrip(unit)));
  if (!(nanoseconds >= 1 && nanoseconds < 0x1p63)) {
    return text("after '%s' it printed '%s', not a time above zero such as '12.5 ms'", label, shown);
  }
  *time_ns = (uint64_t)nanoseconds;
  return NULL;
}

static const char *read_profile(const char *path, measurement *result, profile *recorded) {
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    return "it wrote no profile; it must use filch, and end by exit or by returning from main";
  }
  g_autoptr(GString) content = g_string_new(NULL);
  const char *problem = file_read(path, content);
  if (problem == NULL) problem = profile_parse(content, recorded);
  if (problem != NULL) return text("its profile cannot be read: %s", problem);
  if (result->given.threshold[0] == '\0') return NULL;
  const threshold *const varied = profile_threshold(recorded, result->given.threshold);
  result->is_not_applied = varied != NULL && varied->value != result->given.value;
  if (!result->is_not_applied) return NULL;
  return text("it used the value %" PRIu64 "; does a wrapper set FILCH_THRESHOLDS?", varied->value);
}

static void remove_directory(const char *path) {
  GDir *const directory = g_dir_open(path, 0, NULL);
  if (directory == NULL) return;
  for (const char *name; (name = g_dir_read_name(directory)) != NULL;) unlink(text("%s/%s", path, name));
  g_dir_close(directory);
  rmdir(path);
}

static const char *run_profiled(program *subject, measurement *result, profile *recorded, GString *output) {
  g_autoptr(GError) error = NULL;
  g_autofree char *directory = g_dir_make_tmp("filch-lab-XXXXXX", &error);
  if (directory == NULL) return text("there is no place for its profile: %s", error->message);
  g_autofree char *path = g_canonicalize_filename(text("%s/profile.json", directory), NULL); /* It may chdir. */
  const char *failure = run(subject, result, path, output);
  if (failure == NULL) failure = read_profile(path, result, recorded);
  remove_directory(directory);
  return failure;
}

measurement program_measure(program *subject, setting given, profile *recorded) {
  *recorded = (profile){0};
  measurement result = {.given = given};
  g_autoptr(GString) output = g_string_new(NULL);
  result.failure =
      given.is_profiled ? run_profiled(subject, &result, recorded, output) : run(subject, &result, NULL, output);
  /* A profiled run's time is of no use, but the first shows at once whether the label is right. */
  const char *const label = subject->chosen->time_label;
  if (result.failure == NULL && label != NULL) result.failure = read_own_time(output->str, label, &result.time_ns);
  if (result.failure != NULL || given.is_profiled) result.time_ns = 0;
  if (result.failure == NULL) result.graph = recorded->graph;
  return result;
}
