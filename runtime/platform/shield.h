/* Hides library calls from the calling thread: between these two, errno is scratch and cancellation waits. */
#ifndef FILCH_PLATFORM_SHIELD_H
#define FILCH_PLATFORM_SHIELD_H

#include <errno.h>
#include <pthread.h>

typedef struct filch_shield {
  int saved_errno;
  int cancel_state;
} filch_shield;

static inline filch_shield filch_shield_raise(void) {
  filch_shield shield = {.saved_errno = errno};
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield.cancel_state);
  return shield;
}

static inline void filch_shield_lower(filch_shield shield) {
  pthread_setcancelstate(shield.cancel_state, &shield.cancel_state);
  errno = shield.saved_errno;
}

#endif
