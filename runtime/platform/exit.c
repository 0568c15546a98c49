#include "runtime/platform/exit.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "runtime/platform/module.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the ABI's names. A sanitizer's atexit handlers survive dlclose. */
extern __attribute__((visibility("hidden"))) void *__dso_handle;
int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
__attribute__((weak)) int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *module);
/* NOLINTEND(bugprone-reserved-identifier) */

static bool have_destructors_begun, must_spare_threads;

/* In C++, a thread that stops destroys its thread_local objects. Late in exit, the static objects that those may use
 * have already been destroyed. */
static bool has_cxx_runtime(void) { return __cxa_thread_atexit != NULL; }

/* exit may be called from a signal handler, which may have interrupted this thread while it held a lock that workers
 * need. A handler runs with its signal blocked, so any blocked signal is taken as a sign of one. */
static bool may_be_in_signal_handler(void) {
  sigset_t blocked;
  sigemptyset(&blocked);
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number <= SIGRTMAX; number++) {
    if (sigismember(&blocked, number) == 1) return true;
  }
  return false;
}

/* Takes a reference to this module, since a later exit handler may call dlclose while workers still run its code. The
 * program itself is never unloaded. */
static bool keep_module_loaded(void) {
  const char *const path = filch_module_at((uintptr_t)&must_spare_threads).path;
  return path == NULL || dlopen(path, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

/* Both exit and dlclose run this handler. exit runs it before the module's destructors, and dlclose after those that
 * have no priority, such as note_destructors(). That tells the two apart. */
static void on_exit_or_unload(void *unused) {
  (void)unused;
  if (have_destructors_begun) return;
  must_spare_threads = (has_cxx_runtime() || may_be_in_signal_handler()) && keep_module_loaded();
}

__attribute__((destructor)) static void note_destructors(void) { have_destructors_begun = true; }

void filch_exit_watch(void) {
  static atomic_flag is_watched = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set_explicit(&is_watched, memory_order_relaxed)) return;
  (void)__cxa_atexit(on_exit_or_unload, NULL, &__dso_handle);
}

bool filch_exit_must_spare_threads(void) { return must_spare_threads; }
