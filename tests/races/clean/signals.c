/* Signal handlers that return, and that jump out. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#include "tests/races/clean/parts.h"

FILCH_TASK(int, count_locked, void *);

static volatile sig_atomic_t signal_count;
static sigjmp_buf after_signal;

static void count_signal(int number) { signal_count += number == SIGUSR1; }

static void jump_out(int number, siginfo_t *info, void *context) {
  (void)context;
  siglongjmp(after_signal, info->si_signo == number ? 1 : 2);
}

static void raise_and_look(size_t index) {
  if (index % 10 == 0) raise(SIGUSR1);
  CHECK(signal_count == (int)index / 10 + 1);
}

void handle_signals(void) {
  CHECK(signal(SIGUSR1, count_signal) == SIG_DFL);
  for_each(30, raise_and_look);
  struct sigaction old;
  CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = jump_out, .sa_flags = SA_SIGINFO}, &old) == 0);
  CHECK(old.sa_handler == count_signal);
  filch_task(count_locked) task;
  filch_spawn(count_locked, &task, NULL);
  switch (sigsetjmp(after_signal, 1)) {
    case 0:
      raise(SIGUSR1);
      abort();
    case 1:
      CHECK(filch_sync(count_locked, &task) == 0);
      break;
    default:
      abort();
  }
}
