/* Pipelines. Each item passes all the stages before the next is made, and the buffers are used in rotation. A call
 * comes after the previous one for its buffer; and if it is serial, after the previous one of its function. */
#include <filch/pipeline.h>

#include "races/loop.h"

typedef struct pipeline {
  loop loop;
  filch_pipeline_source source;
  filch_pipeline_cleanup cleanup;
  const filch_stage *stages;
  size_t stage_count;
  void *context;
  strand_set *turns; /* One for each stage, and then the source's. */
} pipeline;

static void end_call(pipeline *self, branch *call, strand_set *buffer, strand_set *turn) {
  if (turn != NULL) collect(turn, call);
  end_step(&self->loop, call, buffer);
}

static int call_source(pipeline *self, void *item, strand_set *buffer, bool *is_end) {
  strand_set *const turn = &self->turns[self->stage_count];
  branch call;
  int error = 0;
  forget(self->loop.checker, is_end, sizeof *is_end);
  begin_index(&self->loop, &call);
  set_join(&call.known, buffer);
  set_join(&call.known, turn);
  FILCH_DETAIL_CHECK_CALL(error = self->source(item, is_end, self->context));
  end_call(self, &call, buffer, turn);
  forget(self->loop.checker, is_end, sizeof *is_end);
  return error;
}

static int pass_stages(pipeline *self, void *item, strand_set *buffer) {
  branch call;
  int error = 0;
  for (size_t stage = 0; stage < self->stage_count && error == 0; stage++) {
    strand_set *const turn = self->stages[stage].kind == FILCH_STAGE_SERIAL ? &self->turns[stage] : NULL;
    begin_step(&self->loop, &call);
    set_join(&call.known, buffer);
    if (turn != NULL) set_join(&call.known, turn);
    FILCH_DETAIL_CHECK_CALL(error = self->stages[stage].function(item, self->context));
    end_call(self, &call, buffer, turn);
  }
  if (error == 0 || self->cleanup == NULL) return error;
  begin_step(&self->loop, &call);
  set_join(&call.known, buffer);
  FILCH_DETAIL_CHECK_CALL(self->cleanup(item, self->context));
  end_call(self, &call, buffer, NULL);
  return error;
}

static int run(pipeline *self, char *buffers, size_t capacity, size_t item_size) {
  strand_set *ends = NULL; /* For each buffer that has been used. */
  size_t used = 0;
  size_t room = 0;
  int error = 0;
  bool is_end = false;
  for (size_t position = 0; error == 0 && !is_end; position = (position + 1) % capacity) {
    if (position == used) {
      ends = with_room(ends, used, &room, sizeof *ends);
      ends[used++] = (strand_set){0};
    }
    char *const item = buffers + position * item_size;
    error = call_source(self, item, &ends[position], &is_end);
    if (error == 0 && !is_end) error = pass_stages(self, item, &ends[position]);
  }
  for (size_t i = 0; i < used; i++) set_drop(&ends[i]);
  deallocate(ends);
  return error;
}

static bool is_valid(const filch_stage *stages, size_t count) {
  for (size_t i = 0; stages != NULL && i < count; i++) {
    if (stages[i].function == NULL || (uint32_t)stages[i].kind > FILCH_STAGE_PARALLEL) return false;
  }
  return stages != NULL && count > 0;
}

WRAP(filch_status, filch_parallel_pipeline, void *buffers, size_t capacity, size_t item_size,
     filch_pipeline_source source, const filch_stage *stages, size_t stage_count, filch_pipeline_cleanup cleanup,
     void *context, int *error) {
  if (buffers == NULL || capacity == 0 || item_size == 0 || source == NULL || !is_valid(stages, stage_count)) {
    return REAL(filch_parallel_pipeline)(buffers, capacity, item_size, source, stages, stage_count, cleanup, context,
                                         error);
  }
  pipeline self = {.source = source, .cleanup = cleanup, .stages = stages, .stage_count = stage_count};
  self.context = context;
  self.turns = allocate_zeroed(stage_count + 1, sizeof *self.turns);
  begin_loop(&self.loop, FORK_PIPELINE, CALLER, axis_of(0, SIZE_MAX, 1));
  self.loop.is_chained = true;
  const int failure = run(&self, buffers, capacity, item_size);
  for (size_t i = 0; i <= stage_count; i++) set_drop(&self.turns[i]);
  deallocate(self.turns);
  end_loop(&self.loop);
  if (error != NULL) *error = failure;
  return failure != 0 ? FILCH_FAILED : FILCH_OK;
}
