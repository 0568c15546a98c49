/* Hazards apply to tasks and loops alike, so tests reach a worker both ways. It needs no test framework. */
#ifndef FILCH_TESTS_HOST_WAYS_H
#define FILCH_TESTS_HOST_WAYS_H

#include <filch/filch.h>

#include "tests/support/child.h"
#include "tests/support/environment.h"
#include "tests/support/fib.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct stolen_chunk {
  stolen_call call;
  pthread_t caller;
} stolen_chunk;

static inline void run_or_await_chunk(size_t begin, size_t end, void *context) {
  stolen_chunk *const chunk = context;
  REQUIRE(end == begin + 1);
  (pthread_equal(pthread_self(), chunk->caller) ? wait_for_theft : run_stolen_call)(&chunk->call);
}

/* run_on_thief(), but from the body of a loop. */
static inline void run_in_stolen_chunk(filch_function function, void *context) {
  stolen_chunk chunk = {{function, context, LATCH_CLOSED}, pthread_self()};
  filch_parallel_for(0, 2, 1, run_or_await_chunk, &chunk);
}

enum { WAYS = 2 };

/* Even numbers mean a task, and odd ones a loop. */
static inline void run_stolen(size_t way, filch_function function, void *context) {
  (way % WAYS == 0 ? run_on_thief : run_in_stolen_chunk)(function, context);
}

static inline void run_stolen_each_way(filch_function function, void *context) {
  for (size_t way = 0; way < WAYS; way++) run_stolen(way, function, context);
}

static inline void add_indices(size_t begin, size_t end, void *sum) {
  for (size_t i = begin; i < end; i++) atomic_fetch_add_explicit((_Atomic size_t *)sum, i, memory_order_relaxed);
}

/* Tasks and loops give the right answers, with or without help. */
static inline void require_results(void *unused) {
  (void)unused;
  REQUIRE(fib_works());
  for (size_t grain = FILCH_AUTO_GRAIN; grain <= 7; grain += 7) {
    _Atomic size_t sum = 0;
    filch_parallel_for(0, 1000, grain, add_indices, &sum);
    REQUIRE(atomic_load_explicit(&sum, memory_order_relaxed) == 499500);
  }
}

/* The same, and other threads take part. */
static inline void require_parallel_results(void *unused) {
  require_results(unused);
  run_stolen_each_way(require_results, unused);
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
  return thread;
}

/* hwloc's plugins take most of a start's time, and keep memory of their own. */
static inline void skip_hwloc_plugins(void) { set_variable("HWLOC_PLUGINS_PATH", ""); }

#endif
