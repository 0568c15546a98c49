#include "tests/stress/node.h"

#include <fenv.h>

#include "tests/stress/jitter.h"

typedef struct frame {
  const node *node;
  uint32_t first_admitted;
} frame;

_Atomic uint64_t *node_counter;

/* The innermost node on this thread's stack. Its address identifies the thread. */
static _Thread_local frame innermost;

node *brief_child(node *parent, uint32_t number) {
  node *const child = &parent->children[number];
  child->input = mix(parent->input, number);
  return child;
}

uint64_t output_due(const node *self) { return mix(self->input, self->seed); }

void admit_children_from(uint32_t number) { innermost.first_admitted = number; }

bool is_inside_a_node(void) { return innermost.node != NULL; }

static bool obeys_join_rule(const node *self) {
  if (innermost.node == NULL) return true;
  while (self != NULL && self->parent != innermost.node) self = self->parent;
  return self != NULL && self >= &innermost.node->children[innermost.first_admitted];
}

static void check_setting(const setting *expected) {
  CHECK(filch_context_get() == expected->context);
  CHECK(fegetround() == expected->rounding);
  CHECK(filch_worker_count() == expected->visit->venue->workers);
  CHECK(filch_worker_index() < filch_worker_count());
  CHECK(filch_slot() < filch_slot_count());
}

/* Returns what to put back. */
static const void *hold(holder *place) {
  const void *const previous = atomic_exchange_explicit(place, &innermost, memory_order_relaxed);
  const bool is_exclusive = previous == NULL || previous == &innermost;
  CHECK(is_exclusive);
  return previous;
}

static void let_go(holder *place, const void *previous) {
  const bool was_exclusive = atomic_exchange_explicit(place, previous, memory_order_relaxed) == &innermost;
  CHECK(was_exclusive);
}

static void end_once(node *self) {
  const uint32_t earlier_endings = atomic_fetch_add_explicit(&self->endings, 1, memory_order_relaxed);
  CHECK(earlier_endings == 0);
  CHECK(self->parent == NULL || !self->parent->was_run);
  atomic_fetch_add_explicit(node_counter, 1, memory_order_relaxed);
}

static bool may_skip_children(construct *used) {
  return used == run_as_group || used == run_as_dependencies || used == run_as_search || used == run_as_jobs ||
         used == run_as_fibers || used == run_over_channels || used == run_as_pipeline;
}

static void do_work(node *self) {
  dice luck = {self->seed};
  if (self->run_children == NULL) {
    if (one_in(&luck, self->parent != NULL && self->parent->child_count > 64 ? 32 : 3)) dawdle(&luck);
    return;
  }
  for (uint32_t i = 0; i < self->child_count; i++) brief_child(self, i)->setting = self->setting;
  self->run_children(self, &luck);
  for (const node *child = self->children; child < self->children + self->child_count; child++) {
    CHECK(child->was_run ? child->output == output_due(child)
                         : may_skip_children(self->run_children) && child->was_skipped);
  }
}

uint64_t run_node(node *self) {
  end_once(self);
  CHECK(obeys_join_rule(self));
  check_setting(&self->setting);
  const size_t slot = filch_slot();
  const size_t index = filch_worker_index();
  visit *const stay = self->setting.visit;
  const void *const slot_holder = hold(&stay->venue->slots[slot]);
  const void *const index_holder = hold(&stay->indices[index]);
  const frame outer = innermost;
  innermost = (frame){.node = self};

  do_work(self);

  innermost = outer;
  check_setting(&self->setting);
  CHECK(filch_slot() == slot && filch_worker_index() == index);
  let_go(&stay->indices[index], index_holder);
  let_go(&stay->venue->slots[slot], slot_holder);
  self->output = output_due(self);
  self->was_run = true;
  return self->output;
}

void run_node_callback(void *self) { (void)run_node(self); }

void skip_node(node *self) {
  end_once(self);
  self->was_skipped = true;
}
