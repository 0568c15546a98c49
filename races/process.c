#include "races/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "races/access.h"
#include "races/heap.h"
#include "races/report.h"

/* The first is ThreadSanitizer's too. */
enum { STATUS_AFTER_RACES = 66, STATUS_AFTER_FAILURE = 67 };

static bool is_instrumented;

/* ---- The end ---- */

static int final_status(int status) {
  const size_t count = filch_race_count();
  if (count == 0) return status;
  dprintf(STDERR_FILENO, "filch: found %zu data race%s\n", count, count == 1 ? "" : "s");
  return STATUS_AFTER_RACES;
}

WRAP(void, _exit, int status) { REAL(_exit)(final_status(status)); }
WRAP(void, _Exit, int status) { REAL(_Exit)(final_status(status)); }
WRAP(void, quick_exit, int status) { REAL(quick_exit)(final_status(status)); }

static void exit_with_final_status(int status, void *unused) {
  (void)unused;
  fflush(NULL);
  REAL(_exit)(final_status(status));
}

/* A handler that is added now runs last, after all destructors. A plugin's unused copy of the finder must add none. */
__attribute__((destructor(101))) static void fail_if_races_were_found(void) {
  if (is_instrumented && filch_race_count() > 0) (void)on_exit(exit_with_final_status, NULL);
}

void filch_race_stop(const char *reason) {
  dprintf(STDERR_FILENO, "filch: the race finder cannot go on: %s\n", reason);
  REAL(_exit)(STATUS_AFTER_FAILURE);
  __builtin_unreachable();
}

/* ---- The start ---- */

static void *do_nothing(void *unused) { return unused; }

/* Each instrumented file calls it from a constructor. NOLINTNEXTLINE(bugprone-reserved-identifier) */
void __tsan_init(void) {
  if (is_instrumented) return;
  is_instrumented = true;
  if (dlsym(RTLD_DEFAULT, "__tsan_on_report") != NULL) filch_race_stop("the program is linked with -fsanitize=thread");
  filch_race_find_thread_locals();
  (void)pthread_atfork(NULL, NULL, filch_race_forget_reports);
  /* Until a process has had a second thread, libstdc++ counts references without atomics. Starting one also
   * makes libc allocate, which shows whose malloc it calls. */
  pthread_t thread;
  if (pthread_create(&thread, NULL, do_nothing, NULL) == 0) (void)pthread_join(thread, NULL);
}

void filch_race_require_proper_build(void) {
  if (!is_instrumented) {
    filch_race_stop("no file is instrumented; compile with the flags of filch-races, and without -flto");
  }
  if (!filch_race_has_heap()) {
    filch_race_stop(
        "another malloc comes before its own; link the program itself with filch-races, or LD_PRELOAD "
        "the library that has it");
  }
}
