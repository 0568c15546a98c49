/* A loop that stops early. All threads work at the front of the range, so that they share the work before a failure.
 *
 * The splitter hands out tickets, and not indices: a chunk of k tickets lets its thread claim the next k pieces from a
 * shared counter. A piece is a chunk of the user's grain, or else one index. There are as many tickets as pieces. */
#include <filch/loop.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/split.h"
#include "runtime/platform/lock.h"

typedef struct failing_loop {
  /* Every index reads this cache line. */
  _Alignas(FILCH_CACHE_LINE) _Atomic size_t lowest_failure; /* Only falls. Written under the lock, with the error. */
  _Atomic size_t last_ticket; /* 0 after a failure, since every piece that is unclaimed then lies beyond the failure. */
  int error;
  filch_lock lock;
  size_t begin, end, grain;
  filch_try_body body;
  void *context;

  _Alignas(FILCH_CACHE_LINE) _Atomic size_t claimed_pieces;
} failing_loop;

static void record_failure(failing_loop *loop, size_t index, int error) {
  filch_lock_acquire(&loop->lock);
  if (index < atomic_load_explicit(&loop->lowest_failure, memory_order_relaxed)) {
    atomic_store_explicit(&loop->lowest_failure, index, memory_order_relaxed);
    loop->error = error;
  }
  filch_lock_release(&loop->lock);
  atomic_store_explicit(&loop->last_ticket, 0, memory_order_relaxed);
}

static void try_indices(size_t begin, size_t end, void *context) {
  failing_loop *const loop = context;
  for (size_t i = begin; i < end && i < atomic_load_explicit(&loop->lowest_failure, memory_order_relaxed); i++) {
    const int error = loop->body(i, loop->context);
    if (error != 0) record_failure(loop, i, error);
  }
}

/* Returns the number of the first piece. */
static size_t claim_pieces(failing_loop *loop, size_t count) {
  return atomic_fetch_add_explicit(&loop->claimed_pieces, count, memory_order_relaxed);
}

static void try_next_indices(size_t first_ticket, size_t end_ticket, void *context) {
  failing_loop *const loop = context;
  const size_t count = end_ticket - first_ticket;
  const size_t begin = loop->begin + claim_pieces(loop, count);
  try_indices(begin, begin + count, loop);
}

/* Quick chunks are claimed many at a time. An inner loop runs them, so that each can still be stolen. */
static void try_next_chunks(size_t first_ticket, size_t end_ticket, void *context) {
  failing_loop *const loop = context;
  const size_t count = end_ticket - first_ticket;
  const size_t begin = loop->begin + claim_pieces(loop, count) * loop->grain;
  const size_t end = count <= (loop->end - begin) / loop->grain ? begin + count * loop->grain : loop->end;
  filch_split split = filch_split_for(begin, end, loop->grain, (uintptr_t)loop->body, try_indices, loop);
  split.stop = &loop->lowest_failure;
  filch_split_run(&split);
}

static void hand_out_tickets(failing_loop *loop) {
  const size_t length = loop->end - loop->begin;
  const uintptr_t body = (uintptr_t)loop->body;
  filch_split split =
      loop->grain == FILCH_AUTO_GRAIN
          ? filch_split_for(0, length, FILCH_AUTO_GRAIN, body, try_next_indices, loop)
          : filch_split_for(0, filch_divide_up(length, loop->grain), FILCH_AUTO_GRAIN, ~body, try_next_chunks, loop);
  split.stop = &loop->last_ticket;
  filch_split_run(&split);
}

filch_status filch_parallel_try(size_t begin, size_t end, size_t grain, filch_try_body body, void *context,
                                size_t *index, int *error) {
  if (body == NULL) return FILCH_NULL_ARGUMENT;
  failing_loop loop = {.lowest_failure = end,
                       .last_ticket = SIZE_MAX,
                       .begin = begin,
                       .end = end,
                       .grain = grain,
                       .body = body,
                       .context = context};
  if (begin < end) hand_out_tickets(&loop);
  if (index != NULL) *index = atomic_load_explicit(&loop.lowest_failure, memory_order_relaxed);
  if (error != NULL) *error = loop.error;
  return loop.error != 0 ? FILCH_FAILED : FILCH_OK;
}
