#include "runtime/platform/spinlock.h"

#include <criterion/criterion.h>
#include <pthread.h>

#include "tests/support/threads.h"

static filch_spinlock lock;
static _Atomic pid_t waiter;
static _Atomic bool has_entered;

Test(spinlock, try_succeeds_only_when_it_is_free) {
  cr_assert(filch_spinlock_try_to_take(&lock));
  cr_assert_not(filch_spinlock_try_to_take(&lock));
  filch_spinlock_release(&lock);
  filch_spinlock_acquire(&lock);
  cr_assert_not(filch_spinlock_try_to_take(&lock));
  filch_spinlock_release(&lock);
  cr_assert(filch_spinlock_try_to_take(&lock));
}

static void *enter_and_stay(void *unused) {
  waiter = gettid();
  filch_spinlock_acquire(&lock);
  has_entered = true;
  return unused;
}

/* A waiter that only spins never blocks, and one that expects a wake-up blocks once. Both end in the timeout. */
Test(spinlock, a_waiter_naps_until_it_is_free_and_then_holds_it) {
  enum { NAPS = 10 };
  filch_spinlock_acquire(&lock);
  pthread_t thread;
  cr_assert_eq(pthread_create(&thread, NULL, enter_and_stay, NULL), 0);
  AWAIT(has_entered || (waiter != 0 && thread_status_number(waiter, "voluntary_ctxt_switches") >= NAPS));
  cr_assert_not(has_entered);
  filch_spinlock_release(&lock);
  cr_assert_eq(pthread_join(thread, NULL), 0);
  cr_assert_not(filch_spinlock_try_to_take(&lock));
}
