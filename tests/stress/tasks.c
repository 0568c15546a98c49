/* Spawn and sync in every order, joins, contexts and nested runtimes. */
#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

FILCH_TASK(uint64_t, run_node, node *);

typedef enum sync_order { NEWEST_FIRST, OLDEST_FIRST, AT_RANDOM, SYNC_ORDERS } sync_order;

typedef struct brood {
  node *parent;
  filch_task(run_node) *records;
  uint32_t *unsynced; /* Child numbers. Unless the order is random, they rise. */
  uint32_t begin, end;
} brood;

static void sync_one(brood *self, sync_order order, dice *luck) {
  uint32_t place = self->end - 1;
  if (order == AT_RANDOM) place = self->begin + roll_below(luck, self->end - self->begin);
  const uint32_t number = self->unsynced[order == OLDEST_FIRST ? self->begin++ : place];
  if (order != OLDEST_FIRST) self->unsynced[place] = self->unsynced[--self->end];
  admit_children_from(number);
  const uint64_t result = filch_sync(run_node, &self->records[number]);
  CHECK(result == output_due(&self->parent->children[number]));
}

void run_as_tasks(node *self, dice *luck) {
  static const uint32_t odds_of_early_sync[] = {1, 2, 3, UINT32_MAX, UINT32_MAX, UINT32_MAX};
  const uint32_t count = self->child_count;
  const uint32_t odds = PICK(luck, odds_of_early_sync);
  const sync_order order = (sync_order)roll_below(luck, SYNC_ORDERS);
  brood all = {self, allocate(count, sizeof *all.records), allocate(count, sizeof *all.unsynced), 0, 0};
  for (uint32_t number = 0; number < count; number++) {
    admit_children_from(number);
    filch_spawn_if(!one_in(luck, 10), run_node, &all.records[number], brief_child(self, number));
    all.unsynced[all.end++] = number;
    if (one_in(luck, 2 * count)) dawdle(luck);
    while (all.begin < all.end && one_in(luck, odds)) sync_one(&all, order, luck);
  }
  while (all.begin < all.end) sync_one(&all, order, luck);
  free(all.unsynced);
  free(all.records);
}

typedef struct siblings {
  node *first;
  uint32_t count;
} siblings;

static void join_halves(void *context) {
  const siblings *const all = context;
  if (all->count == 1) {
    (void)run_node(all->first);
    return;
  }
  const uint32_t half = all->count / 2;
  filch_join(join_halves, &(siblings){all->first, half}, join_halves,
             &(siblings){all->first + half, all->count - half});
}

void run_as_joins(node *self, dice *luck) {
  (void)luck;
  join_halves(&(siblings){self->children, self->child_count});
}

static void run_in_own_context(node *child) { filch_context_run(child, run_node_callback, child); }
FILCH_VOID_TASK(run_in_own_context, node *);

/* The first child is queued outside the context in which the others are spawned. */
void run_in_contexts(node *self, dice *luck) {
  (void)luck;
  self->children[0].setting.context = &self->children[0];
  for (uint32_t i = 1; i < self->child_count; i++) self->children[i].setting.context = self;
  filch_task(run_in_own_context) first;
  filch_spawn(run_in_own_context, &first, &self->children[0]);
  admit_children_from(1);
  if (self->child_count > 1)
    filch_context_run(self, join_halves, &(siblings){self->children + 1, self->child_count - 1});
  admit_children_from(0);
  filch_sync(run_in_own_context, &first);
}

void run_in_other_runtime(node *self, dice *luck) {
  world *const all = self->setting.world;
  venue *const other = &all->runtimes[roll_below(luck, all->runtime_count)];
  visit stay = {.venue = other};
  if (other != self->setting.visit->venue) {
    for (uint32_t i = 0; i < self->child_count; i++) self->children[i].setting.visit = &stay;
  }
  CHECK(filch_runtime_run(other->runtime, join_halves, &(siblings){self->children, self->child_count}) == FILCH_OK);
}
