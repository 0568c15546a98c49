#include "tests/deque/concurrent/actor.h"

#include <string.h>

#include "deque/race_point.h"
#include "tests/deque/fixture.h"

static _Thread_local actor *current;

void filch_race_point(const char *name) {
  if (current == NULL || current->next_stop == NULL || strcmp(name, current->next_stop) != 0) return;
  sem_post(&current->has_stopped);
  REQUIRE(sem_wait(&current->may_run) == 0);
}

static void *act(void *argument) {
  current = argument;
  REQUIRE(sem_wait(&current->may_run) == 0);
  current->result = current->action();
  current->has_finished = true;
  sem_post(&current->has_stopped);
  return NULL;
}

void actor_start(actor *self, intptr_t (*action)(void), const char *point) {
  *self = (actor){.action = action};
  REQUIRE(sem_init(&self->may_run, 0, 0) == 0 && sem_init(&self->has_stopped, 0, 0) == 0);
  REQUIRE(pthread_create(&self->thread, NULL, act, self) == 0);
  actor_advance(self, point);
}

void actor_advance(actor *self, const char *point) {
  self->next_stop = point;
  sem_post(&self->may_run);
  REQUIRE(sem_wait(&self->has_stopped) == 0);
  REQUIRE(self->has_finished == (point == NULL));
}

intptr_t actor_finish(actor *self) {
  actor_advance(self, NULL);
  REQUIRE(pthread_join(self->thread, NULL) == 0);
  sem_destroy(&self->may_run);
  sem_destroy(&self->has_stopped);
  return self->result;
}
