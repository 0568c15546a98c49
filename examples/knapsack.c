/* Finds the heaviest load of ITEMS items, each of up to BITS bits, that weighs at most half their total. It shows
 * branch and bound in a group, with an early exit: nothing beats an exact fit, so the first one cancels the search.
 *
 * With more items than bits there is usually an exact fit. With fewer, the time doubles with each item. */
#include <filch/filch.h>
#include <stdatomic.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

enum { MAX_ITEMS = 64, SERIAL_ITEMS = 16 };

typedef struct search {
  filch_group group;
  uint64_t capacity;
  uint64_t weights[MAX_ITEMS];
  uint64_t totals[MAX_ITEMS + 1]; /* Of the first so many weights. */
  _Atomic uint64_t best;
} search;

/* The first `undecided` items have yet to be taken or left. */
typedef struct branch {
  search *search;
  size_t undecided;
  uint64_t load;
} branch;

static branch leaving_next(branch from) { return (branch){from.search, from.undecided - 1, from.load}; }

static branch taking_next(branch from) {
  return (branch){from.search, from.undecided - 1, from.load + from.search->weights[from.undecided - 1]};
}

/* Records the branch's own load, and says whether a better one may lie below it. */
static inline bool is_promising(branch node) {
  search *shared = node.search;
  if (node.load > shared->capacity) return false;
  uint64_t best = atomic_load_explicit(&shared->best, memory_order_relaxed);
  while (node.load > best && !atomic_compare_exchange_weak_explicit(&shared->best, &best, node.load,
                                                                    memory_order_relaxed, memory_order_relaxed)) {
  }
  if (node.load == shared->capacity) filch_group_cancel(&shared->group);
  return node.undecided > 0 && node.load + shared->totals[node.undecided] > best;
}

/* Cancelling only skips the tasks that have not started, so a long one asks. */
static void explore_serial(branch node) {
  for (; is_promising(node) && !filch_group_is_cancelled(&node.search->group); node = leaving_next(node)) {
    explore_serial(taking_next(node));
  }
}

/* Each task follows the greedy choices, and leaves the alternatives to the group. */
static int explore(void *args) {
  branch node = *(const branch *)args;
  for (; node.undecided > SERIAL_ITEMS && is_promising(node); node = taking_next(node)) {
    const branch alternative = leaving_next(node);
    filch_group_spawn(&node.search->group, explore, &alternative, sizeof alternative);
  }
  explore_serial(node);
  return 0;
}

static uint64_t solve(search *problem, size_t items, bool in_parallel) {
  branch root = {problem, items, 0};
  atomic_store_explicit(&problem->best, 0, memory_order_relaxed);
  filch_group_init(&problem->group);
  if (in_parallel) {
    (void)explore(&root);
  } else {
    explore_serial(root);
  }
  (void)filch_group_wait(&problem->group, NULL); /* FILCH_CANCELLED, if there was an exact fit. */
  return atomic_load_explicit(&problem->best, memory_order_relaxed);
}

int main(int argc, char **argv) {
  number_argument arguments[] = {{"ITEMS", 1, MAX_ITEMS, 26}, {"BITS", 1, 40, 32}};
  parse_numbers(argc, argv, arguments, 2);
  const size_t items = arguments[0].value;
  static search problem;
  uint64_t random = 1;
  for (size_t i = 0; i < items; i++) {
    random = random * UINT64_C(6364136223846793005) + 1;
    problem.weights[i] = (random >> (64 - arguments[1].value)) + 1;
    problem.totals[i + 1] = problem.totals[i] + problem.weights[i];
  }
  problem.capacity = problem.totals[items] / 2;

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, solve(&problem, items, false));
  const timed_run parallel = stopwatch_lap(&watch, solve(&problem, items, true));
  report(stdout, serial, parallel, "knapsack %zu%s", items, parallel.result == problem.capacity ? " exact" : "");
}
