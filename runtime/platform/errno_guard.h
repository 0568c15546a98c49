/* Keeps the library's calls of libc from affecting the user's thread. Between these two functions, pthread cancellation
 * is disabled; and the second restores errno. */
#ifndef FILCH_PLATFORM_ERRNO_GUARD_H
#define FILCH_PLATFORM_ERRNO_GUARD_H

#include <errno.h>
#include <pthread.h>

typedef struct filch_errno_guard {
  int saved_errno;
  int cancel_state;
} filch_errno_guard;

static inline filch_errno_guard filch_errno_guard_begin(void) {
  filch_errno_guard guard = {.saved_errno = errno};
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
  return guard;
}

static inline void filch_errno_guard_end(filch_errno_guard guard) {
  pthread_setcancelstate(guard.cancel_state, &guard.cancel_state);
  errno = guard.saved_errno;
}

#endif
