/* A thread that runs only while its director waits, and stops at the race point that the director names. */
#ifndef FILCH_TESTS_DEQUE_CONCURRENT_ACTOR_H
#define FILCH_TESTS_DEQUE_CONCURRENT_ACTOR_H

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct actor {
  pthread_t thread;
  sem_t may_run, has_stopped;
  intptr_t (*action)(void);
  const char *next_stop;
  intptr_t result;
  bool has_finished;
} actor;

/* Both abort if the action ends without reaching the point. */
void actor_start(actor *self, intptr_t (*action)(void), const char *point);
void actor_advance(actor *self, const char *point);

/* Returns the action's result. */
intptr_t actor_finish(actor *self);

#endif
