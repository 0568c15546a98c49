/* A signal arrives while the library holds the lock that starts the runtime, and its handler calls exit. */
#include <signal.h>

#include "tests/host/ways.h"

static void exit_now(int signal_number) {
  exit(signal_number != SIGINT); /* NOLINT(concurrency-mt-unsafe,bugprone-signal-handler,cert-sig30-c): the subject. */
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
  REQUIRE(raise(SIGINT) == 0);
  return __real_pthread_create(thread, attributes, run, argument);
}
/* NOLINTEND(bugprone-reserved-identifier) */

int main(void) {
  use_default_workers("2");
  REQUIRE(sigaction(SIGINT, &(struct sigaction){.sa_handler = exit_now}, NULL) == 0);
  require_results(NULL);
  return 1;
}
