/* Unbalanced Tree Search over MPI ranks, with filch inside each. Only the main thread of a rank calls MPI.
 *
 * Every rank walks the top of the tree, and below that only the subtrees that their hashes deal to it. Nothing moves
 * between ranks, so T1 divides evenly and T3, most of which hangs from one node, does not. */
#include <filch/filch.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>

#include "examples/clients/rank_cpus.h"
#include "examples/support/command.h"
#include "examples/uts_tree.h"

enum { DEALT_DEPTH = 5 };

static int rank, ranks;

static bool is_another_ranks(const uts_node *node) {
  return node->depth == DEALT_DEPTH && (node->state[0] << 16 | node->state[1] << 8 | node->state[2]) % ranks != rank;
}

static uint64_t weight(const uts_node *node) { return node->depth >= DEALT_DEPTH || rank == 0; }

static uint64_t count_serial(const uts_node *node) {
  if (is_another_ranks(node)) return 0;
  uint64_t nodes = weight(node);
  for (uint32_t left = uts_child_count(node); left > 0; left--) {
    const uts_node child = uts_child(node, left - 1);
    nodes += count_serial(&child);
  }
  return nodes;
}

static uint64_t count_child(const uts_node *parent, uint32_t index);
FILCH_TASK(uint64_t, count_child, const uts_node *, uint32_t);

static uint64_t count(const uts_node *node) {
  if (is_another_ranks(node)) return 0;
  uint64_t nodes = weight(node);
  const uint32_t children = uts_child_count(node);
  if (children == 0) return nodes;
  filch_task(count_child) subtrees[children];
  for (uint32_t i = 0; i < children; i++) filch_spawn(count_child, &subtrees[i], node, i);
  for (uint32_t i = children; i > 0; i--) nodes += filch_sync(count_child, &subtrees[i - 1]);
  return nodes;
}

static uint64_t count_child(const uts_node *parent, uint32_t index) {
  const uts_node child = uts_child(parent, index);
  return count(&child);
}

/* Returns the milliseconds that the slowest rank took. */
static double search(const uts_tree *tree, uint64_t (*count_share)(const uts_node *root)) {
  const uts_node root = uts_root(tree);
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  uint64_t nodes = count_share(&root);
  MPI_Allreduce(MPI_IN_PLACE, &nodes, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  if (nodes != uts_published_size(tree)) {
    fail("the ranks found %" PRIu64 " nodes, but there are %" PRIu64, nodes, uts_published_size(tree));
  }
  return (MPI_Wtime() - start) * 1e3;
}

int main(int argc, char **argv) {
  const char *const name = argc > 1 ? argv[1] : "T1";
  const uts_tree *const tree = uts_tree_named(name);
  if (argc > 2 || tree == NULL) fail_usage("[T1|T3|T3L]");
  const cpu_set_t given = cpus_of_thread(0);
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  if (thread_support < MPI_THREAD_FUNNELED) fail("this MPI does not allow threads");
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const double alone_ms = search(tree, count_serial);
  (void)filch_worker_count(); /* Starts the runtime, outside the timing. */
  const double filch_ms = search(tree, count);

  report_rank_cpus(&given);
  if (rank == 0) {
    printf("%s: %" PRIu64 " nodes, as published   ranks alone: %.0f ms   with filch: %.0f ms\n", name,
           uts_published_size(tree), alone_ms, filch_ms);
    finish_output();
  }
  MPI_Finalize();
}
