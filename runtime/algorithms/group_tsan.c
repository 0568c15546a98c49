/* Under ThreadSanitizer each queued task lies in a box, whose address orders it after its own spawn and no other. */
#include <stdlib.h>

#include "deque/tsan.h"
#include "runtime/algorithms/group_state.h"
#include "runtime/scheduler/self.h"

typedef struct box {
  filch_group_state *group;
  filch_group_task task;
  filch_group_cleanup cleanup;
  void *args; /* The bytes, or null if there are none. */
  alignas(FILCH_ARGS_ALIGNMENT) char bytes[];
} box;

static box *open_box(void *queued_args) {
  box *const self = *(box **)queued_args;
  FILCH_TSAN_ACQUIRE(self);
  return self;
}

static void discard_box(box *self) {
  FILCH_TSAN_RELEASE(self->group);
  free(self);
}

static int run_boxed_task(void *queued_args) {
  box *const self = open_box(queued_args);
  const int error = self->task(self->args);
  discard_box(self);
  return error;
}

static void skip_boxed_task(void *queued_args) {
  box *const self = open_box(queued_args);
  if (self->cleanup != NULL) self->cleanup(self->args);
  discard_box(self);
}

bool filch_group_push_watched(filch_group_state *group, filch_lane *lane, filch_group_task task,
                              filch_group_cleanup cleanup, const void *args, size_t size) {
  if (size > PTRDIFF_MAX / 2) return false;
  box *const self = aligned_alloc(alignof(box), sizeof *self + (size / alignof(box) + 1) * alignof(box));
  if (self == NULL) return false;
  self->group = group;
  self->task = task;
  self->cleanup = cleanup;
  self->args = size > 0 ? memcpy(self->bytes, args, size) : NULL;
  FILCH_TSAN_RELEASE(self);
  if (filch_lane_push(lane, run_boxed_task, skip_boxed_task, filch_self.context, &self, sizeof(box *))) return true;
  free(self);
  return false;
}
