/* Checks that need a process of their own. */
#ifndef FILCH_TESTS_SUPPORT_CHILD_H
#define FILCH_TESTS_SUPPORT_CHILD_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* For code that cannot use the test framework: a child, a worker, or a plain program. */
#define REQUIRE(condition) require_at(condition, #condition, __FILE__, __LINE__)

static inline void require_at(bool holds, const char *condition, const char *file, int line) {
  if (holds) return;
  dprintf(STDERR_FILENO, "%s:%d: %s does not hold\n", file, line, condition);
  _exit(1);
}

/* Whether the function returns in a forked child. An alarm ends a child that hangs. */
static inline bool passes_in_child(void (*function)(void *context), void *context) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(50);
    function(context);
    _exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

#endif
