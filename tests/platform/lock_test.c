#include "runtime/platform/lock.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/platform/cpu.h"

enum { THREADS = 8, ROUNDS = 5000 };

typedef struct counter {
  filch_lock lock;
  uint32_t count;
} counter;

Test(lock, try_succeeds_only_when_it_is_free) {
  filch_lock lock = {0};
  cr_assert(filch_lock_try_to_take(&lock));
  cr_assert_not(filch_lock_try_to_take(&lock));
  filch_lock_release(&lock);
  filch_lock_acquire(&lock);
  cr_assert_not(filch_lock_try_to_take(&lock));
  filch_lock_release(&lock);
  cr_assert(filch_lock_try_to_take(&lock));
}

static void *count_up(void *argument) {
  counter *shared = argument;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    filch_lock_acquire(&shared->lock);
    const uint32_t count = shared->count;
    if (round % 256 == 0) filch_cpu_yield(); /* Sends the others to sleep, even on one CPU. */
    shared->count = count + 1;
    filch_lock_release(&shared->lock);
  }
  return NULL;
}

Test(lock, excludes_and_loses_no_sleeper) {
  counter shared = {0};
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) cr_assert_eq(pthread_create(&threads[i], NULL, count_up, &shared), 0);
  for (size_t i = 0; i < THREADS; i++) cr_assert_eq(pthread_join(threads[i], NULL), 0);
  cr_assert_eq(shared.count, THREADS * ROUNDS);
}

static void *acquire_and_free(void *argument) {
  counter *shared = argument;
  filch_lock_acquire(&shared->lock);
  const uintptr_t count = shared->count;
  filch_lock_release(&shared->lock);
  free(shared);
  return (void *)count;
}

/* A late touch shows under the sanitizers. */
Test(lock, may_be_freed_by_the_sleeper_that_it_wakes) {
  for (uint32_t round = 1; round <= 50; round++) {
    counter *shared = calloc(1, sizeof *shared);
    if (shared == NULL) abort();
    filch_lock_acquire(&shared->lock);
    const uint32_t uncontended = atomic_load_explicit(&shared->lock.word, memory_order_relaxed);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, acquire_and_free, shared), 0);
    while (atomic_load_explicit(&shared->lock.word, memory_order_relaxed) == uncontended) filch_cpu_yield();
    shared->count = round;
    filch_lock_release(&shared->lock);
    void *seen = NULL;
    cr_assert_eq(pthread_join(thread, &seen), 0);
    cr_assert_eq((uintptr_t)seen, round);
  }
}
