#include "tests/pipeline/fixture.h"

#include <string.h>

typedef struct item {
  size_t number;
  bool is_in_flight;
} item;

static int make_item(void *buffer, bool *is_end, void *context) {
  scenario *const self = context;
  item *const own = buffer;
  CHECK(!*is_end && !own->is_in_flight && self->passed[SOURCE] == self->made);
  self->passed[SOURCE]++;
  const int error = self->hook != NULL ? self->hook(self, self->made, SOURCE) : 0;
  *is_end = self->made == self->count;
  if (error != 0 || *is_end) return error;
  *own = (item){self->made++, true};
  self->steps[own->number] = 1;
  return 0;
}

static int take_step(void *buffer, void *context) {
  scenario *const self = context;
  item *const own = buffer;
  const size_t step = self->steps[own->number];
  const bool is_serial = self->kinds[step - 1] == 'S';
  CHECK(own->is_in_flight && (!is_serial || self->passed[step] == own->number));
  const int error = self->hook != NULL ? self->hook(self, own->number, step) : 0;
  if (is_serial) self->passed[step]++;
  if (error != 0) return error;
  self->steps[own->number]++;
  own->is_in_flight = self->kinds[step] != '\0';
  return 0;
}

static void clean_up(void *buffer, void *context) {
  item *const own = buffer;
  ((scenario *)context)->cleanups[own->number]++;
  own->is_in_flight = false;
}

void play(void *self) {
  scenario *const run = self;
  const size_t stage_count = strlen(run->kinds);
  filch_stage stages[MOST_STAGES];
  for (size_t i = 0; i < stage_count; i++) {
    stages[i] = (filch_stage){take_step, run->kinds[i] == 'S' ? FILCH_STAGE_SERIAL : FILCH_STAGE_PARALLEL};
  }
  item items[MOST_ITEMS] = {{0}};
  run->error = -1;
  run->status = filch_parallel_pipeline(items, run->capacity, sizeof *items, make_item, stages, stage_count, clean_up,
                                        run, &run->error);
  for (size_t i = 0; i < run->made; i++) CHECK(run->cleanups[i] == (run->steps[i] <= stage_count));
  for (size_t i = run->capacity; i < MOST_ITEMS; i++) CHECK(items[i].number == 0);
}

void expect_outcome(const scenario *self, int error, size_t finished) {
  cr_assert_eq(self->status, error != 0 ? FILCH_FAILED : FILCH_OK);
  cr_assert_eq(self->error, error, "the error is %d, not %d", self->error, error);
  size_t count = 0;
  while (count < self->made && self->cleanups[count] == 0) count++;
  cr_assert_eq(count, finished, "%zu items finished, not %zu", count, finished);
}
