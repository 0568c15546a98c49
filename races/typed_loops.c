/* Typed loops and reductions. Their iterations must be independent whatever the grain, so each is a branch. */
#include <filch/detail/races.h>
#include <filch/typed_loop.h>

#include "races/loop.h"

static axis typed_axis(intmax_t first, size_t count) {
  return (axis){.first = (uint64_t)first, .count = count, .grain = 1, .is_signed = true};
}

void filch_detail_races_for(intmax_t first, size_t count, filch_loop_body chunk, void *frame, size_t frame_size) {
  loop self;
  begin_loop(&self, FORK_LOOP, CALLER, typed_axis(first, count));
  const extent outer_frame = self.checker->loop_frame;
  self.checker->loop_frame = (extent){(uintptr_t)frame, frame_size};
  branch step;
  begin_index(&self, &step);
  for (size_t offset = 0; offset < count; offset++) {
    if (offset > 0) next_index(&self, &step, NULL);
    FILCH_DETAIL_CHECK_CALL(chunk(offset, offset + 1, frame));
  }
  end_step(&self, &step, NULL);
  self.checker->loop_frame = outer_frame;
  end_loop(&self);
}

/* A type's alignment divides its size. */
static char *allocate_values(checker *owner, size_t count, size_t size) {
  char *const values = must_have(__libc_memalign(smaller(size & -size, 4096), count * size));
  forget(owner, values, count * size);
  return values;
}

/* It folds the same blocks as the library does, and so gives the same bits. */
bool filch_detail_races_reduce(intmax_t first, size_t count, const filch_detail_reduction *steps, const void *frame,
                               size_t frame_size, void *result) {
  loop self;
  begin_loop(&self, FORK_LOOP, CALLER, typed_axis(first, count));
  checker *const owner = self.checker;
  const extent outer_frame = owner->loop_frame;
  owner->loop_frame = (extent){(uintptr_t)frame, frame_size};
  const size_t block = count > FILCH_DETAIL_SHORT_RANGE ? (size_t)1 << filch_detail_block_shift(count) : count;
  const size_t blocks = (count - 1) / block + 1;
  char *const items = allocate_values(owner, block + blocks, steps->size);
  char *const totals = items + block * steps->size;
  for (size_t number = 0; number < blocks; number++) {
    const size_t length = smaller(block, count - number * block);
    strand_set saved = {0};
    branch step;
    begin_index(&self, &step);
    for (size_t i = 0; i < length; i++) {
      if (i > 0) next_index(&self, &step, &saved);
      FILCH_DETAIL_CHECK_CALL(steps->save_items(frame, number * block + i, 1, items + i * steps->size));
    }
    end_step(&self, &step, &saved);
    begin_step(&self, &step);
    set_join(&step.known, &saved);
    steps->fold_saved(items, length, blocks > 1 ? totals + number * steps->size : result);
    end_step(&self, &step, NULL);
    set_drop(&saved);
    forget(owner, items, length * steps->size);
  }
  owner->loop_frame = outer_frame;
  end_loop(&self);
  if (blocks > 1) steps->fold_saved(totals, blocks, result);
  forget(own_checker(), totals, blocks * steps->size);
  deallocate(items);
  return true;
}
