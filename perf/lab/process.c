#include "perf/lab/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KEPT_BYTES = 1 << 20, BLOCK_BYTES = 1 << 16, BYTES_AFTER_LABEL = 256, LONGEST_QUOTE = 200 };

typedef enum ending { RUNNING, EXITED, TIMED_OUT, STOPPED, RESUMED } ending;

supervisor supervisor_start(void) {
  signal(SIGCHLD, SIG_DFL); /* If it were ignored, exit statuses would be lost. */
  sigset_t watched;
  sigemptyset(&watched);
  static const int numbers[] = {SIGCHLD, SIGCONT, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
    struct sigaction action;
    sigaction(numbers[i], NULL, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&watched, numbers[i]); /* As nohup asks. */
  }
  supervisor watch = {.signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (watch.signals < 0) quit(EXIT_FAILURE, "cannot watch for signals: %s", g_strerror(errno));
  pthread_sigmask(SIG_BLOCK, &watched, &watch.original_mask);
  return watch;
}

void supervisor_finish(supervisor *watch) {
  close(watch->signals);
  pthread_sigmask(SIG_SETMASK, &watch->original_mask, NULL);
}

static int spawn(const supervisor *watch, const process_request *request, int output, pid_t *id) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
  if (request->label != NULL) {
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  } else {
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  }
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, request->input_path, O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &watch->original_mask);
  const int error = posix_spawnp(id, request->words[0], &files, &attributes, request->words, request->environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

static void drop_oldest(GString *output, const char *label) {
  const char *const found = label != NULL ? g_strrstr(output->str, label) : NULL;
  const size_t begin = found != NULL ? MIN((size_t)(found - output->str), KEPT_BYTES) : KEPT_BYTES;
  const size_t end = found != NULL ? begin + strlen(label) + BYTES_AFTER_LABEL : KEPT_BYTES;
  if (end < KEPT_BYTES) g_string_erase(output, (gssize)end, (gssize)(KEPT_BYTES - end));
  g_string_erase(output, 0, (gssize)begin);
}

/* Gives what read gave. */
static ssize_t collect(int source, GString *output, const char *label) {
  char block[BLOCK_BYTES];
  const ssize_t length = read(source, block, sizeof block);
  for (ssize_t i = 0; i < length; i++) {
    if (block[i] == '\0') block[i] = ' ';
  }
  if (length > 0) g_string_append_len(output, block, length);
  if (output->len > 2 * (size_t)KEPT_BYTES) drop_oldest(output, label);
  return length;
}

/* It leaves an ended process unreaped, so that its group's id cannot pass to a stranger before the kill. */
static ending check_signals(supervisor *watch, pid_t id) {
  bool is_resumed = false;
  for (struct signalfd_siginfo arrived; read(watch->signals, &arrived, sizeof arrived) > 0;) {
    is_resumed |= arrived.ssi_signo == SIGCONT;
    if (arrived.ssi_signo != SIGCONT && arrived.ssi_signo != SIGCHLD) watch->stop_signal = (int)arrived.ssi_signo;
  }
  if (watch->stop_signal != 0) return STOPPED;
  if (is_resumed) return RESUMED;
  siginfo_t change = {0};
  waitid(P_PID, (id_t)id, &change, WEXITED | WNOHANG | WNOWAIT);
  return change.si_pid == id ? EXITED : RUNNING;
}

static ending await_end(supervisor *watch, pid_t id, int source, GString *output, const char *label,
                        int64_t deadline_us) {
  struct pollfd events[] = {{.fd = watch->signals, .events = POLLIN}, {.fd = source, .events = POLLIN}};
  for (;;) {
    const ending state = check_signals(watch, id);
    if (state != RUNNING) return state;
    const int64_t left_us = deadline_us - g_get_monotonic_time();
    if (left_us <= 0) return TIMED_OUT;
    poll(events, G_N_ELEMENTS(events), (int)(left_us / 1000 + 1));
    if (events[1].revents != 0 && collect(source, output, label) == 0) events[1].fd = -1;
  }
}

static const char *with_last_words(const char *failure, const GString *output) {
  g_autofree char *said = g_strchomp(g_strdup(output->str));
  const char *const line_end = strrchr(said, '\n');
  const char *const line = line_end != NULL ? line_end + 1 : said;
  return line[0] != '\0' ? text("%s; it last said: %.*s", failure, LONGEST_QUOTE, line) : failure;
}

static const char *explain(ending state, int status, uint64_t timeout_s) {
  if (state == STOPPED) return "it was interrupted";
  if (state == TIMED_OUT) return text("it hung, or needs a --timeout above %" PRIu64 " s", timeout_s);
  if (WIFSIGNALED(status)) {
    return text("it crashed with signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) != 0 ? text("it exited with status %d", WEXITSTATUS(status)) : NULL;
}

const char *process_run(supervisor *watch, const process_request *request, GString *output, uint64_t *elapsed_ns) {
  ending state = RESUMED;
  int status = 0;
  while (state == RESUMED) { /* The clock ran on while Ctrl-Z held the lab, so that run is taken again. */
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return text("it cannot be given a pipe: %s", g_strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    g_string_truncate(output, 0);
    pid_t id = 0;
    const int64_t start_us = g_get_monotonic_time();
    const int error = spawn(watch, request, ends[1], &id);
    close(ends[1]);
    if (error != 0) {
      close(ends[0]);
      return text("it cannot be started: %s", g_strerror(error));
    }
    state =
        await_end(watch, id, ends[0], output, request->label, start_us + (int64_t)request->timeout_s * G_USEC_PER_SEC);
    *elapsed_ns = 1000 * (uint64_t)(g_get_monotonic_time() - start_us);
    kill(-id, SIGKILL);
    kill(id, SIGKILL); /* It may have moved to another group. */
    waitpid(id, &status, 0);
    for (size_t i = 0; i < KEPT_BYTES / BLOCK_BYTES && collect(ends[0], output, request->label) > 0; i++) continue;
    close(ends[0]);
  }
  const char *const failure = explain(state, status, request->timeout_s);
  return failure != NULL ? with_last_words(failure, output) : NULL;
}
