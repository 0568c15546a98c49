#include "runtime/platform/process.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

#include "runtime/platform/errno_guard.h"
#include "runtime/platform/lock.h"

static pthread_once_t install_once = PTHREAD_ONCE_INIT;
static _Atomic(const filch_process_hooks *) first_hooks;
static bool is_installed; /* Written under install_once, or by the only thread of a child. */

/* Guards the key and its state. A deleted key must not be used, since another library may be given its number. */
static filch_lock key_lock;
static pthread_key_t exit_key;
static enum { KEY_UNMADE, KEY_LIVE, KEY_DELETED } key_state;

static const filch_process_hooks *installed_hooks(void) {
  return atomic_load_explicit(&first_hooks, memory_order_acquire); /* Pairs with filch_process_install_hooks(). */
}

/* pthreads runs key destructors in rounds. Setting the value again defers this one to the second round, so that the
 * application's own destructors can still use the library. */
static void on_thread_exit(void *value) {
  if (value == &exit_key && pthread_setspecific(exit_key, &key_state) == 0) return;
  installed_hooks()->thread_exit();
}

static void after_fork_in_child(void) {
  /* If the fork interrupted install(), the child runs it again, and must not register the handlers twice. */
  is_installed = true;
  atomic_store_explicit(&key_lock.word, 0, memory_order_relaxed); /* A thread of the parent may have held it. */
  installed_hooks()->after_fork_in_child();
}

static void install(void) {
  if (is_installed) return;
  is_installed = pthread_atfork(NULL, NULL, after_fork_in_child) == 0;
}

/* Whether the key exists, after making it on the first call. Needs key_lock. */
static bool ensure_key(void) {
  if (key_state == KEY_UNMADE && pthread_key_create(&exit_key, on_thread_exit) == 0) key_state = KEY_LIVE;
  return key_state == KEY_LIVE;
}

bool filch_process_install_hooks(const filch_process_hooks *hooks) {
  const filch_process_hooks *none = NULL;
  /* Release pairs with installed_hooks(). */
  atomic_compare_exchange_strong_explicit(&first_hooks, &none, hooks, memory_order_release, memory_order_relaxed);
  const filch_errno_guard guard = filch_errno_guard_begin();
  pthread_once(&install_once, install);
  filch_errno_guard_end(guard);
  return is_installed;
}

bool filch_process_is_main_thread(void) { return gettid() == getpid(); }

bool filch_process_watch_thread(void) {
  if (installed_hooks() == NULL) return false;
  const filch_errno_guard guard = filch_errno_guard_begin();
  filch_lock_acquire(&key_lock);
  /* The destructor is called only if the value is not null. */
  const bool is_watched = ensure_key() && pthread_setspecific(exit_key, &exit_key) == 0;
  filch_lock_release(&key_lock);
  filch_errno_guard_end(guard);
  return is_watched;
}

void filch_process_unwatch_threads(void) {
  filch_lock_acquire(&key_lock);
  if (key_state == KEY_LIVE) pthread_key_delete(exit_key);
  key_state = KEY_DELETED;
  filch_lock_release(&key_lock);
}
