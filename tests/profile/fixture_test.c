#include "tests/profile/fixture.h"

#include <criterion/criterion.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"

TestSuite(fixture, .timeout = 60);

/* The runtime takes naps that nobody ends, such as at a contended spinlock. */
Test(fixture, a_nap_is_no_longer_for_a_thread_whose_clock_is_ahead) {
  _Atomic uint32_t word = 0;
  work_for(10);
  leave_cpu_for(10, false);
  const int64_t deadline_ns = filch_clock_ns() + 1000000;
  cr_assert_not(filch_futex_wait(&word, 0, deadline_ns));
  cr_assert_geq(filch_clock_ns(), deadline_ns);
}

Test(fixture, a_wait_that_ends_early_still_has_time) {
  _Atomic uint32_t word = 1;
  work_for(10);
  cr_assert(filch_futex_wait(&word, 0, filch_clock_ns() + INT64_C(500000000000)));
  cr_assert(filch_futex_wait(&word, 0, FILCH_NEVER_NS));
}
