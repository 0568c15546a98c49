/* A pipeline whose items are the node's children. Each child runs in the source or in one stage, and any may fail. */
#include "tests/stress/node.h"

enum { MOST_STAGES = 4, MOST_BUFFERS = 40 };

/* Step 0 is the source, and the stages follow. */
typedef struct item {
  uint32_t number, next_step;
  bool is_in_flight;
} item;

typedef struct line {
  node *parent;
  filch_stage stages[MOST_STAGES];
  uint32_t stage_count;
  uint64_t error_odds;              /* One item in this many fails. */
  uint32_t passed[1 + MOST_STAGES]; /* How many items each serial step has seen. */
} line;

static node *child_of(const line *self, uint32_t number) { return &self->parent->children[number]; }
static bool fails(const line *self, uint32_t number) { return child_of(self, number)->seed % self->error_odds == 0; }

static uint32_t pick_step(const line *self, uint32_t number, uint64_t purpose) {
  return (uint32_t)(mix(child_of(self, number)->seed, purpose) % (1 + self->stage_count));
}

static int take_step(void *buffer, void *context) {
  line *const self = context;
  item *const own = buffer;
  const uint32_t step = own->next_step++;
  CHECK(own->is_in_flight);
  if (step == 0 || self->stages[step - 1].kind == FILCH_STAGE_SERIAL) {
    const uint32_t due = self->passed[step]++;
    CHECK(own->number == due);
  }
  if (step == pick_step(self, own->number, 0)) (void)run_node(child_of(self, own->number));
  if (fails(self, own->number) && step == pick_step(self, own->number, 1)) return (int)own->number + 1;
  own->is_in_flight = step < self->stage_count;
  return 0;
}

static void drop_item(void *buffer, void *context) {
  item *const own = buffer;
  CHECK(own->is_in_flight);
  own->is_in_flight = false;
  node *const child = child_of(context, own->number);
  if (!child->was_run) skip_node(child);
}

static int make_item(void *buffer, bool *is_end, void *context) {
  line *const self = context;
  item *const own = buffer;
  CHECK(!own->is_in_flight);
  *is_end = self->passed[0] == self->parent->child_count;
  if (*is_end) return 0;
  *own = (item){.number = self->passed[0], .is_in_flight = true};
  const int error = take_step(own, self);
  if (error != 0) drop_item(own, self);
  return error;
}

void run_as_pipeline(node *self, dice *luck) {
  static const uint32_t capacities[] = {1, 2, 3, 8, MOST_BUFFERS};
  const uint32_t count = self->child_count;
  line all = {.parent = self, .error_odds = one_in(luck, 4) ? count / 2 + 1 : UINT64_MAX};
  all.stage_count = 1 + roll_below(luck, MOST_STAGES);
  for (uint32_t i = 0; i < all.stage_count; i++) {
    all.stages[i] = (filch_stage){take_step, one_in(luck, 2) ? FILCH_STAGE_SERIAL : FILCH_STAGE_PARALLEL};
  }
  item items[MOST_BUFFERS] = {{0}};
  int error = -1;
  const filch_status status = filch_parallel_pipeline(items, PICK(luck, capacities), sizeof *items, make_item,
                                                      all.stages, all.stage_count, drop_item, &all, &error);

  uint32_t good = 0;
  for (; good < count && !fails(&all, good); good++) CHECK(self->children[good].was_run);
  CHECK(good == count ? status == FILCH_OK && error == 0 : status == FILCH_FAILED && error == (int)good + 1);
  for (uint32_t i = 0; i < MOST_BUFFERS; i++) CHECK(!items[i].is_in_flight);
  for (uint32_t number = all.passed[0]; number < count; number++) skip_node(&self->children[number]);
}
