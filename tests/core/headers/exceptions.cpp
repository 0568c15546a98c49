// An exception that leaves a spawned task ends the program in the same way, wherever the task runs.
#include <filch/filch.h>
#include <sys/wait.h>
#include <unistd.h>

#include <exception>
#include <stdexcept>

#include "tests/support/check.h"

namespace {

constexpr int terminated = 70;
constexpr int caught_outside = 71;

int throw_if(bool should) {
  if (should) throw std::runtime_error("from a task");
  return 1;
}
FILCH_TASK(int, throw_if, bool);  // NOLINT(bugprone-exception-escape): that is the test.

int catch_own() {
  try {
    return throw_if(true);
  } catch (const std::runtime_error &) {
    return 2;
  }
}
FILCH_TASK(int, catch_own);

void throw_at_sync() {
  filch_task(throw_if) task;
  filch_spawn(throw_if, &task, true);
  (void)filch_sync(throw_if, &task);
}

void throw_at_spawn() {
  filch_task(throw_if) task;
  filch_spawn_if(false, throw_if, &task, true);
  (void)filch_sync(throw_if, &task);
}

void throw_at_older_sync() {
  filch_task(throw_if) older;
  filch_task(throw_if) newer;
  filch_spawn(throw_if, &older, false);
  filch_spawn(throw_if, &newer, true);
  (void)filch_sync(throw_if, &older);
  (void)filch_sync(throw_if, &newer);
}

// Only a thief can end this.
void throw_on_thief() {
  filch_task(throw_if) task;
  filch_spawn(throw_if, &task, true);
  for (;;) pause();
}

void catch_inside() {
  filch_task(catch_own) task;
  filch_spawn(catch_own, &task);
  CHECK(filch_sync(catch_own, &task) == 2);
}

int exit_status_of(void (*scene)(), const char *workers) {
  const pid_t child = fork();
  if (child == 0) {
    setenv("FILCH_WORKERS", workers, 1);  // NOLINT(concurrency-mt-unsafe): there is one thread.
    std::set_terminate([] { _exit(terminated); });
    try {
      scene();
    } catch (...) {
      _exit(caught_outside);
    }
    _exit(0);
  }
  int status = 0;
  CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
  return WEXITSTATUS(status);
}

}  // namespace

int main() {
  CHECK(exit_status_of(throw_at_sync, "1") == terminated);
  CHECK(exit_status_of(throw_at_spawn, "1") == terminated);
  CHECK(exit_status_of(throw_at_older_sync, "1") == terminated);
  CHECK(exit_status_of(throw_on_thief, "2") == terminated);
  CHECK(exit_status_of(catch_inside, "2") == 0);
}
