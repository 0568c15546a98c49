/* With the automatic grain, heavy work is never left to one thread. "Heavy" here is blocking until another thread has
 * reached a heavy index too, so a loop that kept the heavy part serial would hang. */
#include <stdatomic.h>

#include "tests/algorithms/loop_kinds.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

typedef struct skew {
  size_t length, heavy_begin, heavy_end;
  atomic_int arrivals;
  latch two_have_arrived;
} skew;

static void meet_in_heavy_part(size_t begin, size_t end, void *context) {
  skew *s = context;
  if (end <= s->heavy_begin || begin >= s->heavy_end) return;
  if (++s->arrivals == 2) latch_open(&s->two_have_arrived);
  latch_wait(&s->two_have_arrived);
}

static void be_cheap(size_t begin, size_t end, void *context) { (void)begin, (void)end, (void)context; }

static void check_skew(any_loop loop, size_t length, size_t heavy_begin, size_t heavy_length) {
  for (int i = 0; i < 3; i++) loop(0, length, FILCH_AUTO_GRAIN, be_cheap, NULL);
  skew s = {length, heavy_begin, heavy_begin + heavy_length, 0, LATCH_CLOSED};
  const uint64_t steals_before = filch_counters_read(NULL).steals;
  loop(0, length, FILCH_AUTO_GRAIN, meet_in_heavy_part, &s);
  cr_assert_geq(s.arrivals, 2);
  cr_assert_gt(filch_counters_read(NULL).steals, steals_before);
}

static void check_skews(void *unused) {
  (void)unused;
  const any_loop loops[] = {loop_kinds[0], loop_kinds[1], loop_kinds[2], loop_kinds[4], loop_kinds[8]};
  for (size_t kind = 0; kind < sizeof loops / sizeof *loops; kind++) {
    check_skew(loops[kind], 2, 0, 2);
    check_skew(loops[kind], 1000000, 0, 24);
    for (size_t begin = 0; begin <= 990000; begin += 33000) check_skew(loops[kind], 1000000, begin, 10000);
  }
}

Test(skew, the_heavy_part_is_shared_wherever_it_lies) { run_on_each_shape(2, check_skews, NULL); }

/* ---- A loop that is heavy in one call of a few, and only in a part that its owner reaches at once ---- */

enum { LENGTH = 1000 };

typedef struct call {
  size_t heavy_index;
  atomic_size_t begun, widest;
  bool has_outlasted;
} call;

static void outlast_the_worker(size_t begin, size_t end, void *context) {
  call *const c = context;
  c->begun += end - begin;
  if (end - begin > c->widest) c->widest = end - begin;
  if (c->heavy_index < begin || c->heavy_index >= end || filch_worker_index() != 0) return;
  AWAIT(c->begun == LENGTH && workers_rest() && count_sleepers(NULL) == 1);
  c->has_outlasted = true;
}

static size_t widest_chunk_of_cheap_call(void) {
  call cheap = {.heavy_index = SIZE_MAX};
  filch_parallel_for(0, LENGTH, FILCH_AUTO_GRAIN, outlast_the_worker, &cheap);
  return cheap.widest;
}

static void alternate(void *unused) {
  (void)unused;
  for (size_t round = 0; round < 6;) {
    for (size_t i = 0; i < 10000 && widest_chunk_of_cheap_call() < LENGTH / 3; i++) continue;
    call heavy = {.heavy_index = round % 2 == 0 ? 300 : 900};
    filch_parallel_for(0, LENGTH, FILCH_AUTO_GRAIN, outlast_the_worker, &heavy);
    round += heavy.has_outlasted;
    for (size_t i = 0; i < 100 && heavy.has_outlasted; i++) cr_assert_leq(widest_chunk_of_cheap_call(), 10);
  }
}

Test(skew, a_loop_that_kept_a_worker_idle_is_cut_finely_for_a_while) { run_on_workers(2, alternate, NULL); }

static void count_chunk(size_t begin, size_t end, void *count) {
  (void)begin, (void)end;
  ++*(atomic_size_t *)count;
}

static void count_chunks(void *count) { filch_parallel_for(0, 1000000, FILCH_AUTO_GRAIN, count_chunk, count); }

Test(skew, one_worker_makes_one_call) {
  atomic_size_t count = 0;
  run_on_workers(1, count_chunks, &count);
  cr_assert_eq(count, 1);
}
