#include "runtime/groups/instrumented_task.h"

#include <stdlib.h>

#include "deque/tsan.h"

struct filch_instrumented_task {
  filch_group_state *group;
  filch_group_task task;
  filch_group_cleanup cleanup;
  filch_path start;
  size_t args_size;
  alignas(FILCH_ARGS_ALIGNMENT) char bytes[];
};

filch_instrumented_task *filch_instrumented_task_create(filch_group_state *group, filch_group_task task,
                                                        filch_group_cleanup cleanup, const void *args, size_t size,
                                                        filch_path start) {
  if (size > PTRDIFF_MAX / 2) return NULL;
  const size_t alignment = alignof(filch_instrumented_task);
  filch_instrumented_task *const self = aligned_alloc(alignment, sizeof *self + (size / alignment + 1) * alignment);
  if (self == NULL) return NULL;
  self->group = group;
  self->task = task;
  self->cleanup = cleanup;
  self->start = start;
  self->args_size = size;
  if (size > 0) memcpy(self->bytes, args, size);
  FILCH_TSAN_RELEASE(self);
  return self;
}

size_t filch_instrumented_task_size(const filch_instrumented_task *instrumented) {
  return sizeof *instrumented + instrumented->args_size;
}

static void *args_in(filch_instrumented_task *self) { return self->args_size > 0 ? self->bytes : NULL; }

static void clean_up(filch_instrumented_task *self) {
  if (self->cleanup != NULL) self->cleanup(args_in(self));
}

static filch_instrumented_task *acquire_task(void *queued_args) {
  filch_instrumented_task *const self = *(filch_instrumented_task **)queued_args;
  FILCH_TSAN_ACQUIRE(self);
  return self;
}

static void release_task(filch_instrumented_task *self) {
  FILCH_TSAN_RELEASE(self->group);
  free(self);
}

int filch_instrumented_task_run(void *queued_args) {
  filch_instrumented_task *const self = acquire_task(queued_args);
  const int error = self->task(args_in(self));
  release_task(self);
  return error;
}

void filch_instrumented_task_skip(void *queued_args) {
  filch_instrumented_task *const self = acquire_task(queued_args);
  clean_up(self);
  release_task(self);
}

int filch_instrumented_task_run_profiled(void *copy) {
  filch_instrumented_task *const self = copy;
  const filch_site_key site = {.kind = FILCH_SITE_GROUP, .function = (uintptr_t)self->task};
  filch_frame frame;
  filch_frame_begin(&frame, self->start);
  const int error = self->task(args_in(self));
  filch_join_point_add(&self->group->join_point, filch_frame_end(&frame, site));
  return error;
}

void filch_instrumented_task_skip_profiled(void *copy) { clean_up(copy); }
