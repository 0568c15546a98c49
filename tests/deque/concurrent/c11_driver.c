/* The deque's real source in fenced mode, as one translation unit that is small enough for a checker of the C11 memory
 * model to explore whole. It also runs as an ordinary test. */
#undef NDEBUG
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "deque/ring.h"

/* A thief with a stale index may load a slot that was never written, and then fails its CAS. Checkers reject the load
 * itself, so the rings start out null, which no taker accepts. */
static void *allocate_null_ring(size_t alignment, size_t size) {
  filch_ring *const ring = aligned_alloc(alignment, size);
  assert(ring != NULL);
  for (size_t i = 0; i < (size - sizeof *ring) / sizeof *ring->slots; i++) atomic_init(&ring->slots[i], NULL);
  return ring;
}

#define FILCH_NO_TSAN_CALLS /* Checkers know no weak symbols. */
#define aligned_alloc allocate_null_ring
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "deque/owner.c"
#include "deque/ring.c"
#include "deque/thief.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* The owner's operations: + pushes and - pops. By default the ring of two slots grows, and a public take meets two
 * steals. */
#ifndef SCRIPT
#define SCRIPT "++-+-"
#endif
/* Split mode can be checked too, short of forcing: C11 has no heavy fence. */
#ifndef MODE
#define MODE FILCH_DEQUE_FENCED
#endif
#ifndef CAPACITY
#define CAPACITY 2
#endif
#ifndef THIEVES
#define THIEVES 2
#endif
#ifndef FIRST_INDEX
#define FIRST_INDEX 1
#endif

/* Plain, so that taking a job twice, or without acquiring it, is a data race too. */
typedef struct job {
  bool is_ready;
  int times_taken;
} job;

static const char script[] = SCRIPT;
static job jobs[sizeof script];
static filch_raw_deque deque;
static filch_detail_cursor cursor;

static void take(job *taken) {
  assert(taken != NULL && taken->is_ready);
  taken->times_taken++;
}

static bool pop_one(void) {
  void *entry = NULL;
  const bool succeeded = filch_raw_deque_pop(&deque, &entry).succeeded;
  if (succeeded) take(entry);
  return succeeded;
}

static void *steal_one(void *unused) {
  const filch_deque_view view = filch_deque_look(&deque);
  void *entry = NULL;
  if (view.public_count == 0) (void)filch_deque_ask(&deque, &view);
  if (view.public_count > 0 && filch_raw_deque_steal(&deque, &view, &entry)) take(entry);
  return unused;
}

static void *own(void *unused) {
  for (size_t i = 0; script[i] != '\0'; i++) {
    if (script[i] == '+') {
      jobs[i].is_ready = true;
      const bool was_kept = filch_raw_deque_push(&deque, &jobs[i]).succeeded;
      assert(was_kept);
    } else {
      (void)pop_one();
    }
  }
  return unused;
}

int main(void) {
  const bool has_ring = filch_raw_deque_init(&deque, MODE, CAPACITY, FIRST_INDEX);
  assert(has_ring);
  filch_deque_attach(&deque, &cursor);
  pthread_t threads[1 + THIEVES];
  for (int i = 0; i <= THIEVES; i++) {
    const int error = pthread_create(&threads[i], NULL, i == 0 ? own : steal_one, NULL);
    assert(error == 0);
  }
  for (int i = 0; i <= THIEVES; i++) pthread_join(threads[i], NULL);
  while (pop_one()) continue;
  for (size_t i = 0; script[i] != '\0'; i++) assert(jobs[i].times_taken == (script[i] == '+'));
  filch_raw_deque_destroy(&deque);
  return 0;
}
