#include "tests/stress/round.h"

#include <fenv.h>
#include <pthread.h>

#include "tests/stress/graph.h"
#include "tests/stress/jitter.h"

typedef struct caller {
  world *world;
  flavour kind;
  dice luck;
  pthread_t thread;
} caller;

static void run_graph(caller *self, venue *place) {
  static const uint32_t sizes[] = {4, 10, 30, 30, 100, 100, 300, 300, 3000};
  static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO};
  const uint32_t size = PICK(&self->luck, sizes);
  node *const root = grow_graph(&self->luck, self->kind, self->kind == BLOCKING && size > 100 ? 60 : size);
  visit stay = {.venue = place};
  root->setting = (setting){.world = self->world, .visit = &stay, .rounding = PICK(&self->luck, roundings)};
  CHECK(fesetround(root->setting.rounding) == 0);
  if (place->runtime != NULL) {
    CHECK(filch_runtime_run(place->runtime, run_node_callback, root) == FILCH_OK);
  } else {
    (void)run_node(root);
  }
  CHECK(root->was_run);
  free(root);
}

static void *call_in(void *argument) {
  caller *const self = argument;
  for (uint32_t graphs = 1 + roll_below(&self->luck, 6); graphs > 0; graphs--) {
    const bool uses_default = self->kind != BLOCKING && one_in(&self->luck, 6);
    run_graph(self, uses_default ? &self->world->default_runtime : &self->world->runtimes[0]);
    dawdle(&self->luck);
  }
  return NULL;
}

uint64_t run_round(uint64_t seed, uint32_t most_workers) {
  static const flavour flavours[] = {PLAIN, MIXED, MIXED, POOLED, POOLED, BLOCKING, BLOCKING};
  dice luck = {mix(seed, 0)};
  jitter_reseed(roll(&luck));
  const flavour kind = PICK(&luck, flavours);
  world *const all = create_world(&luck, most_workers, kind == MIXED || kind == POOLED, kind == POOLED);
  caller callers[MOST_CALLERS];
  const uint32_t caller_count = one_in(&luck, 2) ? 1 : 1 + roll_below(&luck, MOST_CALLERS);
  for (uint32_t i = 0; i < caller_count; i++) {
    callers[i] = (caller){.world = all, .kind = kind, .luck = {roll(&luck)}};
    CHECK(pthread_create(&callers[i].thread, NULL, call_in, &callers[i]) == 0);
  }
  for (uint32_t i = 0; i < caller_count; i++) CHECK(pthread_join(callers[i].thread, NULL) == 0);
  return destroy_world(all, &luck);
}
