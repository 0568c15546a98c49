/* A time that the kernel misreads ends a wait at once, and the wait's loop then spins. */
#include <poll.h>

#include "runtime/platform/futex.h"
#include "runtime/platform/poller.h"
#include "tests/fiber/fixture.h"
#include "tests/support/threads.h"

enum { MOST_SPURIOUS_RETURNS = 3 };

/* Cut to 32 bits, these seconds are negative, and zero. */
static const int64_t distant_ns[] = {(INT64_C(3) << 30) * 1000000000, (INT64_C(1) << 32) * 1000000000};

CASE(a_timed_wait_sleeps) {
  for (int round = 0; round < 2; round++) {
    const filch_deadline deadline = filch_deadline_after(10000000);
    _Atomic uint32_t word = 0;
    int returns = 0;
    while (filch_futex_wait(&word, 0, deadline)) CHECK(++returns <= MOST_SPURIOUS_RETURNS);
  }
}

static int wake_soon(void *word) {
  nap_us(10000);
  atomic_store((_Atomic uint32_t *)word, 1);
  filch_futex_wake(word, 1);
  return 0;
}

static int write_soon(void *descriptor) {
  nap_us(10000);
  return write(*(int *)descriptor, "x", 1) != 1;
}

CASE(a_wait_with_a_distant_deadline_sleeps) {
  filch_pool *const pool = pool_of(1);
  for (size_t i = 0; i < sizeof distant_ns / sizeof *distant_ns; i++) {
    _Atomic uint32_t word = 0;
    filch_future *const waker = submit(pool, wake_soon, (void *)&word);
    for (int returns = 0; atomic_load(&word) == 0; returns++) {
      CHECK(filch_futex_wait(&word, 0, distant_ns[i]) && returns <= MOST_SPURIOUS_RETURNS);
    }
    CHECK(finish(waker) == 0);

    int ends[2];
    CHECK(pipe(ends) == 0);
    filch_future *const writer = submit(pool, write_soon, &ends[1]);
    OK(filch_poll_descriptor(ends[0], POLLIN, filch_deadline_after(distant_ns[i] + 1000000)));
    CHECK(finish(writer) == 0 && close(ends[0]) == 0 && close(ends[1]) == 0);
  }
  OK(filch_pool_destroy(pool));
}
