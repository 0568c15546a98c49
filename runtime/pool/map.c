/* A map is a window of futures that slides over the items. */
#include <stdlib.h>

#include "runtime/pool/admission.h"
#include "runtime/pool/state.h"

/* A longer queue would not keep the workers any busier. */
enum { MOST_QUEUED = 1024 };

typedef struct mapping {
  filch_future **window; /* A ring, which holds items `received` to `submitted`. */
  size_t width;
  size_t received, submitted;
  filch_map_receiver receive;
  void *context;
  filch_status first_failure;
  filch_status early_end; /* Why no more items are submitted. */
} mapping;

/* Newest first, so that the items that do run are the earliest. */
static void abandon(mapping *self) {
  self->early_end = FILCH_CANCELLED;
  for (size_t i = self->submitted; i > self->received; i--) {
    (void)filch_future_cancel(self->window[(i - 1) % self->width]);
  }
}

static void receive_oldest(mapping *self) {
  const size_t index = self->received++;
  filch_future *const future = self->window[index % self->width];
  int error = 0;
  filch_status outcome = filch_future_wait(future, &error);
  if (outcome == FILCH_INTERRUPTED) { /* The caller is a fiber, whose next wait runs to the end. */
    abandon(self);
    outcome = filch_future_wait(future, &error);
  }
  filch_future_release(future);
  if (self->first_failure == FILCH_OK) self->first_failure = outcome;
  const bool has_had_enough = self->receive != NULL && self->receive(index, outcome, error, self->context) != 0;
  if (has_had_enough && self->early_end != FILCH_CANCELLED) abandon(self);
}

static bool should_receive(const mapping *self) {
  const size_t in_flight = self->submitted - self->received;
  return in_flight == self->width ||
         (in_flight > 0 && filch_future_poll(self->window[self->received % self->width], NULL) != FILCH_PENDING);
}

filch_status filch_pool_map(filch_pool *pool, filch_job job, void *items, size_t count, size_t item_size,
                            filch_map_receiver receive, void *context) {
  const filch_status status =
      job != NULL && (items != NULL || count == 0) ? filch_pool_check(pool) : FILCH_NULL_ARGUMENT;
  if (status != FILCH_OK) return status;
  if (count == 0) {
    filch_be_fair();
    return FILCH_OK;
  }
  const size_t capacity = pool->config.queue_capacity;
  const size_t width = (capacity < MOST_QUEUED ? capacity : MOST_QUEUED) + pool->runtime->workers_made;
  mapping self = {.width = width < count ? width : count, .receive = receive, .context = context};
  self.window = calloc(self.width, sizeof(filch_future *));
  if (self.window == NULL) return FILCH_NO_MEMORY;

  /* The pool's own code passes the bound, by the window at most: an item that it ran on the spot might wait for a later
   * one. The only worker must run them all anyway, so its job does that instead. A fiber's stack is too small. */
  const bool runs_items = pool->runtime->workers_made == 1 && filch_works_for(pool) && filch_current_fiber() == NULL;
  const filch_full_policy policy = runs_items ? FILCH_FULL_CALLER_RUNS : FILCH_FULL_BLOCK;
  filch_pool_retain(pool);
  while (self.submitted < count && self.early_end == FILCH_OK) {
    if (should_receive(&self)) {
      receive_oldest(&self);
    } else if (filch_pool_is_inherited(pool)) { /* The receiver forked. */
      self.early_end = FILCH_FORKED;
    } else {
      self.early_end = filch_pool_admit(pool, job, (char *)items + self.submitted * item_size, &(filch_job_options){0},
                                        policy, NULL, &self.window[self.submitted % self.width]);
      self.submitted += self.early_end == FILCH_OK;
      if (self.early_end == FILCH_INTERRUPTED) abandon(&self);
    }
  }
  filch_pool_release(pool);
  while (self.received < self.submitted) receive_oldest(&self);
  free(self.window);
  return self.early_end != FILCH_OK ? self.early_end : self.first_failure;
}
