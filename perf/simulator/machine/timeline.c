#include "perf/simulator/machine/timeline.h"

#include <string.h>

#include "perf/simulator/machine/switch.h"

/* A time, with a thread's id in the low bits to break ties. */
typedef uint64_t event;

/* A tournament tree: a leaf for each thread, and in each parent the earlier of its children. The root is at 1. The
 * running thread's leaf, and the nodes above it, are stale until it next waits. */
static event tree[2 * SIM_MAX_THREADS];
static size_t leaf_count;

static void (*visit)(void);
static sim_thread *visitor;

sim_time sim_horizon = SIM_NEVER;

static event event_of(uint32_t id, sim_time time) {
  return (event)sim_earlier(time, SIM_NEVER) << SIM_THREAD_ID_BITS | id;
}
static sim_time time_of(event next) { return (sim_time)(next >> SIM_THREAD_ID_BITS); }
static event earlier(event a, event b) { return a < b ? a : b; }

/* Returns the new root. */
static inline event set_leaf(uint32_t id, sim_time time) {
  event winner = event_of(id, time);
  size_t node = leaf_count + id;
  for (; node > 1; node /= 2) {
    tree[node] = winner;
    winner = earlier(winner, tree[node ^ 1]);
  }
  return winner;
}

static inline sim_time earliest_except(uint32_t id) {
  event winner = event_of(0, SIM_NEVER);
  for (size_t node = leaf_count + id; node > 1; node /= 2) winner = earlier(winner, tree[node ^ 1]);
  return time_of(winner);
}

void sim_timeline_make_room(uint32_t thread_count) {
  if (thread_count <= leaf_count) return;
  const size_t old_count = leaf_count;
  leaf_count = old_count == 0 ? 2 : 2 * old_count;
  memmove(&tree[leaf_count], &tree[old_count], old_count * sizeof *tree);
  for (size_t id = old_count; id < leaf_count; id++) tree[leaf_count + id] = event_of(0, SIM_NEVER);
  for (size_t node = leaf_count - 1; node > 1; node--) tree[node] = earlier(tree[2 * node], tree[2 * node + 1]);
}

void sim_timeline_schedule(const sim_thread *thread, sim_time time) {
  set_leaf(thread->id, time);
  sim_horizon = earliest_except(sim_self->id);
}

sim_time sim_timeline_due(const sim_thread *thread) { return time_of(tree[leaf_count + thread->id]); }

__attribute__((cold, noinline)) static void receive_visit(void) {
  visit();
  sim_switch_to(visitor);
}

/* The watchdog is always due, so some thread always goes on. */
void sim_timeline_wait_until(sim_time time) {
  const event first = set_leaf(sim_self->id, time);
  const uint32_t id = first % SIM_MAX_THREADS;
  sim_thread *const next = &sim_threads[id];
  next->now = time_of(first);
  sim_horizon = earliest_except(id);
  if (next == sim_self) return;
  sim_switch_to(next);
  if (visit != NULL) receive_visit();
}

void sim_timeline_visit(sim_thread *thread, void (*function)(void)) {
  visit = function;
  visitor = sim_self;
  sim_switch_to(thread);
}
