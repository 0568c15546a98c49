#include <criterion/criterion.h>

#include "runtime/pool/future.h"
#include "runtime/pool/priority_ring.h"

static int do_nothing(void *unused) { return unused != NULL; }

static void push(filch_priority_ring *ring, filch_future *future) {
  if (filch_ring_free_slots(ring) == 0) cr_assert(filch_ring_rebuild(ring));
  filch_ring_push(ring, &(filch_entry){.job = do_nothing, .future = future});
}

/* The gaps that the fibers leave fill the ring many times, and each rebuild renumbers its jobs. */
Test(ring, a_fiber_is_found_behind_plain_jobs_and_gaps) {
  filch_priority_ring ring = {0};
  cr_assert_null(filch_ring_find_fiber(&ring));
  filch_future plain = {0};
  push(&ring, NULL);
  push(&ring, &plain);
  for (int i = 0; i < 100; i++) {
    filch_future future = {.fiber = (filch_fiber *)&plain};
    push(&ring, &future);
    const filch_entry *const found = filch_ring_find_fiber(&ring);
    cr_assert(found != NULL && found->future == &future, "fiber %d", i);
    filch_ring_remove(&ring, future.index, &(filch_entry){0});
    cr_assert_null(filch_ring_find_fiber(&ring));
  }
  free(ring.slots);
}
