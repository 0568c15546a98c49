#include "perf/driver/process.h"

#include <err.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perf/common/stack_size.h"

enum { NUMBER_SIZE = 32, EXIT_CANNOT_RUN = 127 };

static void raise_stack_limit(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = CONTENDER_STACK_SIZE < limit.rlim_max ? CONTENDER_STACK_SIZE : limit.rlim_max;
  setrlimit(RLIMIT_STACK, &limit);
}

static _Noreturn void become_contender(const entry *owner, const char *const *wrapper, int channel) {
  prctl(PR_SET_PDEATHSIG, SIGKILL); /* Stopped, it would never see the driver go. */
  dup2(channel, STDIN_FILENO);
  dup2(channel, STDOUT_FILENO);
  raise_stack_limit();
  for (const char *const *setting = owner->contender->environment; *setting != NULL; setting++) {
    putenv((char *)*setting); /* NOLINT(concurrency-mt-unsafe): the driver has one thread. */
  }

  char size[NUMBER_SIZE];
  char workers[NUMBER_SIZE];
  snprintf(size, sizeof size, "%" PRIu64, owner->size);
  snprintf(workers, sizeof workers, "%" PRIu32, owner->workers);
  const char *const command[] = {owner->contender->program, owner->kernel, size, workers, NULL};
  const char *words[MAX_WRAPPER_WORDS + sizeof command / sizeof *command];
  size_t wrapper_words = 0;
  for (; wrapper != NULL && wrapper[wrapper_words] != NULL; wrapper_words++)
    words[wrapper_words] = wrapper[wrapper_words];
  memcpy(words + wrapper_words, command, sizeof command);

  execvp(words[0], (char *const *)words);
  warn("cannot run %s", words[0]);
  _exit(EXIT_CANNOT_RUN);
}

process process_start(entry *owner, const char *const *wrapper, uint32_t timeout_s) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) err(EXIT_FAILURE, "cannot create a channel");
  const pid_t id = fork();
  if (id < 0) err(EXIT_FAILURE, "cannot start %s", owner->label);
  if (id == 0) become_contender(owner, wrapper, ends[1]);
  close(ends[1]);
  return (process){.id = id, .channel = ends[0], .owner = owner, .timeout_s = timeout_s};
}

static void fail(const process *running, const char *reason) {
  if (running->owner->state == ENTRY_FAILED) return; /* The first reason is the cause. */
  warnx("%s failed on %s: %s", running->owner->label, running->owner->kernel, reason);
  running->owner->state = ENTRY_FAILED;
}

/* False at the end of the output. A process that stays silent for too long is killed. */
static bool receive(const process *running, char *text, size_t size) {
  struct pollfd output = {.fd = running->channel, .events = POLLIN};
  if (poll(&output, 1, (int)running->timeout_s * 1000) == 0) {
    fail(running, "no answer within the timeout");
    kill(running->id, SIGKILL);
    return false;
  }
  const ssize_t length = read(running->channel, text, size - 1);
  if (length <= 0) return false;
  text[length] = '\0';
  return true;
}

/* Returns only when all of its threads have stopped, or it has died. */
static void stop(const process *running) {
  kill(running->id, SIGSTOP);
  siginfo_t change;
  waitid(P_PID, (id_t)running->id, &change, WSTOPPED | WEXITED | WNOWAIT);
}

void process_begin_turn(const process *running) {
  char line[NUMBER_SIZE];
  const int length = snprintf(line, sizeof line, "@%" PRIu32 "\n", running->owner->threshold);
  kill(running->id, SIGCONT);
  send(running->channel, line, (size_t)length, MSG_NOSIGNAL);
}

bool process_end_turn(process *running, double *figure) {
  char line[NUMBER_SIZE];
  if (receive(running, line, sizeof line)) {
    char *end;
    *figure = strtod(line, &end);
    if (end != line && strcmp(end, "\n") == 0) {
      stop(running);
      return true;
    }
  }
  process_finish(running);
  fail(running, "it gave no figure");
  return false;
}

void process_finish(process *running) {
  if (running->id == 0) return;
  shutdown(running->channel, SHUT_WR);
  kill(running->id, SIGCONT);
  char rest[NUMBER_SIZE];
  while (receive(running, rest, sizeof rest)) continue;
  close(running->channel);

  int status;
  struct rusage usage;
  if (wait4(running->id, &status, 0, &usage) < 0) err(EXIT_FAILURE, "cannot wait for %s", running->owner->label);
  running->id = 0;
  if ((uint64_t)usage.ru_maxrss > running->owner->peak_kib) running->owner->peak_kib = (uint64_t)usage.ru_maxrss;
  if (WIFSIGNALED(status)) {
    fail(running, strsignal(WTERMSIG(status))); /* NOLINT(concurrency-mt-unsafe): the driver has one thread. */
  } else if (WEXITSTATUS(status) != EXIT_SUCCESS) {
    fail(running, "it exited with an error");
  }
}
