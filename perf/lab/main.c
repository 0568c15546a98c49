#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf/lab/files.h"
#include "perf/lab/options.h"
#include "perf/lab/profile_report.h"
#include "perf/lab/sweep.h"
#include "perf/lab/sweep_report.h"

static const char *report_on(const GString *content, page *out, uint64_t cores) {
  if (content->str[0] == '{' || content->str[0] == '[') {
    profile recorded;
    const char *const problem = profile_parse(content, &recorded);
    if (problem == NULL) report_profile(out, &recorded, cores);
    profile_free(&recorded);
    return problem;
  }
  sweep_results results = {.measurements = g_array_new(FALSE, FALSE, sizeof(measurement))};
  const char *const problem = sweep_file_parse(content, &results);
  if (problem == NULL) report_sweep(out, &results, cores);
  g_array_unref(results.measurements);
  return problem;
}

static bool run_report(const options *chosen) {
  const char *const path = chosen->operands[0];
  if (chosen->html_path != NULL && file_is_same(chosen->html_path, path)) {
    quit(EXIT_USAGE, "--html would overwrite %s, which is the file to report on", path);
  }
  g_autoptr(GString) content = g_string_new(NULL);
  page out = page_start(chosen->html_path);
  const char *problem = file_read(path, content);
  if (problem == NULL) problem = report_on(content, &out, chosen->cores);
  if (problem != NULL) quit(EXIT_FAILURE, "cannot read %s: %s", path, problem);
  return page_finish(&out);
}

static void do_nothing(int number) { (void)number; }

/* Ctrl-C also ends a `| tee`, and the next message must not end the lab before it has saved its page. The signal is
 * caught and not ignored, since the program would inherit that. */
static void outlive_readers(void) {
  if (signal(SIGPIPE, do_nothing) == SIG_IGN) signal(SIGPIPE, SIG_IGN);
}

static bool run_sweep(const options *chosen) {
  outlive_readers();
  sweep done = {.results.measurements = g_array_new(FALSE, FALSE, sizeof(measurement))};
  sweep_run(chosen, &done);
  if (done.csv_path != NULL) {
    page out = page_start(chosen->html_path);
    report_sweep(&out, &done.results, chosen->cores);
    /* Only the page gets these, so that the text ends on the results, and is what `report` prints for the CSV. */
    const size_t plain_length = out.plain->len;
    report_profile_details(&out, &done.first, ", before tuning");
    g_string_truncate(out.plain, plain_length);
    done.has_failed |= !page_finish(&out);
  }
  profile_free(&done.first);
  g_array_unref(done.results.measurements);
  if (done.stop_signal != 0) raise(done.stop_signal); /* So that a calling shell stops too. */
  return !done.has_failed && done.stop_signal == 0;
}

/* With its value forgotten, as in `report --html *.json`, the option takes the name of a file that is wanted. */
static void check_html_path(const char *path) {
  file_require_writable(path);
  struct stat old;
  if (stat(path, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0) return;
  g_autoptr(GString) content = g_string_new(NULL);
  if (file_read(path, content) == NULL && content->str[0] == '<') return;
  quit(EXIT_USAGE, "--html would overwrite %s, which is not an HTML page", path);
}

/* GLib reports a failed allocation as a fatal error, and would dump core. This must not allocate. */
static void quit_on_fatal_error(const char *domain, GLogLevelFlags level, const char *message, void *unused) {
  (void)domain, (void)level, (void)unused;
  warnx("%s", strstr(message, "allocate") != NULL ? text_no_memory : message);
  _exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
  (void)g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, quit_on_fatal_error, NULL);
  options chosen;
  options_parse(argc, argv, &chosen);
  if (chosen.html_path != NULL) check_html_path(chosen.html_path);
  return (chosen.is_sweep ? run_sweep(&chosen) : run_report(&chosen)) ? EXIT_SUCCESS : EXIT_FAILURE;
}
