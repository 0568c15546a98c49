#include "perf/lab/sweep.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "perf/lab/files.h"
#include "perf/lab/plan.h"
#include "perf/lab/program.h"

enum { BAR_WIDTH = 30 };

typedef struct session {
  const options *chosen;
  sweep *done;
  program subject;
  GString *unsaved; /* Rows wait here until a run has been timed, so that a failed start leaves an older file alone. */
  bool has_figures; /* Some run went well. */
  bool cannot_save;
  size_t runs_done;
  size_t runs_planned;
  int64_t start_us;
} session;

static void clear_progress(void) {
  if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
}

static void show_progress(const session *state) {
  if (!isatty(STDERR_FILENO)) return;
  char bar[BAR_WIDTH + 1] = "";
  for (size_t i = 0; i < BAR_WIDTH; i++) bar[i] = i < BAR_WIDTH * state->runs_done / state->runs_planned ? '#' : '.';
  fprintf(stderr, "\r[%s] %zu of %zu runs", bar, state->runs_done, state->runs_planned);
  if (state->runs_done > 0) {
    const double each_s = (double)(g_get_monotonic_time() - state->start_us) / 1e6 / (double)state->runs_done;
    const uint64_t left_s = (uint64_t)(each_s * (double)(state->runs_planned - state->runs_done)) + 1;
    fprintf(stderr, ", %" PRIu64 ":%02" PRIu64 " left", left_s / 60, left_s % 60);
  }
  fputs("\033[K", stderr);
}

static const char *csv_path_for(const options *chosen) {
  if (chosen->csv_path != NULL) return chosen->csv_path;
  const char *path = "sweep.csv";
  for (size_t number = 2; g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK); number++) {
    path = text("sweep-%zu.csv", number);
  }
  return path;
}

static void require_different(const char *written, const char *other) {
  if (written == NULL || other == NULL || !file_is_same(written, other)) return;
  quit(EXIT_USAGE, "%s is given for two purposes, and would be overwritten", written);
}

/* Any word of the command may name an input, whole or as in --data=FILE. */
static void require_unused(const char *written, const options *chosen) {
  require_different(written, chosen->input_path);
  for (char **word = chosen->operands; *word != NULL; word++) {
    require_different(written, *word);
    const char *const sign = strchr(*word, '=');
    if (sign != NULL) require_different(written, sign + 1);
  }
}

static void check_paths(const options *chosen) {
  const char *const input = chosen->input_path;
  if (input != NULL && access(input, R_OK) != 0) quit(EXIT_FAILURE, "cannot read %s: %s", input, g_strerror(errno));
  if (input != NULL && !g_file_test(input, G_FILE_TEST_IS_REGULAR)) {
    quit(EXIT_USAGE, "--input needs an ordinary file, which each run can read again, and %s is not one", input);
  }
  const char *const csv = csv_path_for(chosen);
  file_require_writable(csv);
  require_different(csv, chosen->html_path);
  require_unused(csv, chosen);
  require_unused(chosen->html_path, chosen);
}

static void save(session *state) {
  sweep *const done = state->done;
  const bool is_first = done->csv_path == NULL;
  if (is_first) done->csv_path = csv_path_for(state->chosen);
  state->cannot_save = !file_write(done->csv_path, is_first ? "we" : "ae", state->unsaved);
  done->has_failed |= state->cannot_save;
  g_string_truncate(state->unsaved, 0);
}

static void record(session *state, const measurement *run) {
  sweep *const done = state->done;
  g_array_append_vals(done->results.measurements, run, 1);
  sweep_file_add_row(state->unsaved, &done->results, run);
  state->has_figures |= run->failure == NULL;
  if (done->csv_path != NULL || run->time_ns > 0) save(state);
}

static bool must_stop(const session *state) { return state->subject.watch.stop_signal != 0 || state->cannot_save; }

/* False if the run failed. */
static bool take(session *state, setting given) {
  show_progress(state);
  profile recorded;
  const measurement run = program_measure(&state->subject, given, &recorded);
  profile_free(&recorded);
  clear_progress();
  if (state->subject.watch.stop_signal != 0) return false;
  if (run.failure != NULL) complain("%s: %s", setting_describe(&given), run.failure);
  state->done->has_failed |= run.failure != NULL;
  state->runs_done++;
  record(state, &run);
  return run.failure == NULL;
}

/* One run of each setting, in a new order, so that drift and a neighbour's leftovers fall on all alike. */
static void take_round(session *state, GArray *settings, GRand *dice, uint64_t rounds_left) {
  setting *const each = (setting *)settings->data;
  for (guint left = settings->len; left > 0 && !must_stop(state); left--) {
    const gint32 drawn = g_rand_int_range(dice, 0, (gint32)left);
    const setting given = each[drawn];
    each[drawn] = each[left - 1];
    each[left - 1] = given;
    const bool is_sound = take(state, given);
    if (!is_sound && !given.is_profiled) state->runs_planned -= rounds_left;
    if (!is_sound || given.is_profiled) g_array_remove_index_fast(settings, left - 1);
  }
}

static void take_all(session *state, const plan *runs) {
  const uint64_t repeats = state->chosen->repeats;
  for (size_t i = 0; i < runs->settings->len; i++) {
    state->runs_planned += g_array_index(runs->settings, setting, i).is_profiled ? 1 : repeats;
  }
  state->start_us = g_get_monotonic_time();
  GRand *const dice = g_rand_new_with_seed(1);
  for (uint64_t round = 1; round <= repeats; round++) take_round(state, runs->settings, dice, repeats - round);
  g_rand_free(dice);
}

/* Learns the program's thresholds. It warms the caches of its files too. */
static bool take_first(session *state, const plan *runs) {
  if (isatty(STDERR_FILENO)) fputs("Looking for the program's thresholds", stderr);
  const setting given = {.threshold = "", .workers = runs->profiled_workers, .is_profiled = true};
  const char *const failure = program_measure(&state->subject, given, &state->done->first).failure;
  clear_progress();
  if (failure != NULL) {
    if (!must_stop(state)) complain("cannot sweep %s: %s", state->chosen->operands[0], failure);
    state->done->has_failed = true;
    return false;
  }
  for (char **entry = state->subject.held; *entry != NULL; entry++) {
    if (text_trimmed(*entry)[0] != '\0') require_threshold(&state->done->first, program_held_name(*entry));
  }
  return true;
}

void sweep_run(const options *chosen, sweep *done) {
  check_paths(chosen);
  plan runs = plan_start(chosen);
  session state = {chosen, done, program_start(chosen), .unsaved = g_string_new(NULL)};
  done->results.command = program_command(&state.subject);
  done->results.usable_cores = runs.usable_cores;
  sweep_file_add_header(state.unsaved);
  if (take_first(&state, &runs)) {
    plan_fill(&runs, chosen, &done->first);
    take_all(&state, &runs);
  }
  done->stop_signal = state.subject.watch.stop_signal;
  if (done->stop_signal != 0) {
    if (done->csv_path == NULL && state.has_figures) save(&state);
    complain("stopped by a signal (%s), after %s", g_strsignal(done->stop_signal), text_count(state.runs_done, "run"));
  }
  if (done->csv_path == NULL) {
    if (state.runs_planned > 0) complain("no run was timed, so no file was written");
  } else if (!state.cannot_save) {
    complain("the measurements are in %s", done->csv_path);
  }
  g_string_free(state.unsaved, TRUE);
  g_array_unref(runs.settings);
  program_finish(&state.subject);
}
