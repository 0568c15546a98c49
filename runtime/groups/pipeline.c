/* Checks a pipeline's arguments, and gives it memory. */
#include <stdlib.h>

#include "runtime/groups/pipeline_flow.h"

static filch_status check_input(const filch_pipeline *self, const void *buffers, size_t item_size) {
  if (self->stage_count == 0) return FILCH_NO_STAGES;
  if (self->capacity == 0 || item_size == 0) return FILCH_BAD_CAPACITY;
  if (buffers == NULL || self->source == NULL || self->stages == NULL) return FILCH_NULL_ARGUMENT;
  for (const filch_stage *stage = self->stages; stage < self->stages + self->stage_count; stage++) {
    if (stage->function == NULL) return FILCH_NULL_ARGUMENT;
    if (stage->kind != FILCH_STAGE_SERIAL && stage->kind != FILCH_STAGE_PARALLEL) return FILCH_BAD_STAGE_KIND;
  }
  return FILCH_OK;
}

/* One block holds the tickets, the paths and the rings. Returns the tickets, or null if there is no memory. */
static filch_ticket *allocate_tables(filch_pipeline *self) {
  const size_t capacity = self->capacity;
  const size_t stage_count = self->stage_count;
  if (capacity > PTRDIFF_MAX / (2 * sizeof(filch_ticket)) / stage_count) return NULL;
  const size_t slot_count = stage_count * capacity;
  const size_t bytes = capacity * sizeof(filch_ticket) + (capacity + stage_count) * sizeof(filch_path) +
                       slot_count * sizeof(filch_turn_slot);
  filch_ticket *const tickets =
      aligned_alloc(alignof(filch_ticket), (bytes / alignof(filch_ticket) + 1) * alignof(filch_ticket));
  if (tickets == NULL) return NULL;
  self->end_paths = (filch_path *)(tickets + capacity);
  self->stage_paths = self->end_paths + capacity;
  self->turn_slots = (filch_turn_slot *)(self->stage_paths + stage_count);
  for (size_t i = 0; i < capacity + stage_count; i++) self->end_paths[i] = (filch_path){0};
  return tickets;
}

filch_status filch_parallel_pipeline(void *buffers, size_t capacity, size_t item_size, filch_pipeline_source source,
                                     const filch_stage *stages, size_t stage_count, filch_pipeline_cleanup cleanup,
                                     void *context, int *error) {
  if (error != NULL) *error = 0;
  filch_pipeline self = {.source = source,
                         .stages = stages,
                         .stage_count = stage_count,
                         .capacity = capacity,
                         .cleanup = cleanup,
                         .context = context,
                         .failed_number = UINT64_MAX};
  const filch_status status = check_input(&self, buffers, item_size);
  if (status != FILCH_OK) return status;

  self.is_profiled = filch_pause_work();
  filch_ticket *const tickets = capacity > 1 ? allocate_tables(&self) : NULL;
  /* A single buffer keeps the items in order without any turns, and so needs no memory. */
  filch_ticket only_ticket;
  filch_path only_end_path = {0};
  if (tickets == NULL) {
    self.capacity = 1;
    self.end_paths = &only_end_path;
  }
  filch_pipeline_run(&self, tickets != NULL ? tickets : &only_ticket, buffers, item_size);
  free(tickets);
  filch_resume_work(self.is_profiled);

  if (error != NULL) *error = self.error;
  return self.error != 0 ? FILCH_FAILED : FILCH_OK;
}
