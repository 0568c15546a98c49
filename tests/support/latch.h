/* A one-shot gate. It is built on libc, so that it does not depend on the futex under test. */
#ifndef FILCH_TESTS_SUPPORT_LATCH_H
#define FILCH_TESTS_SUPPORT_LATCH_H

#include <pthread.h>
#include <stdbool.h>

typedef struct latch {
  pthread_mutex_t mutex;
  pthread_cond_t opened;
  bool is_open;
} latch;

#define LATCH_CLOSED \
  { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false }

static inline void latch_open(latch *gate) {
  pthread_mutex_lock(&gate->mutex);
  gate->is_open = true;
  pthread_cond_broadcast(&gate->opened);
  pthread_mutex_unlock(&gate->mutex);
}

static inline void latch_wait(latch *gate) {
  pthread_mutex_lock(&gate->mutex);
  while (!gate->is_open) pthread_cond_wait(&gate->opened, &gate->mutex);
  pthread_mutex_unlock(&gate->mutex);
}

#endif
