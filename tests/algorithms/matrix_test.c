/* What holds for every kind of loop, with every kind of grain, on 1 to 64 workers. */
#include <fenv.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tests/algorithms/loop_kinds.h"
#include "tests/support/latch.h"
#include "tests/support/runtimes.h"

typedef struct loop_case {
  any_loop loop;
  size_t grain;
  void (*check)(const struct loop_case *);
} loop_case;

static void check_each_kind(void *context) {
  static const size_t grains[] = {FILCH_AUTO_GRAIN, 1, 7};
  loop_case *c = context;
  for (size_t i = 0; i < (size_t)LOOP_KINDS * 3; i++) {
    c->loop = loop_kinds[i / 3];
    c->grain = grains[i % 3];
    c->check(c);
  }
}

static void run_matrix(size_t fewest_workers, void (*check)(const loop_case *)) {
  run_on_each_shape(fewest_workers, check_each_kind, &(loop_case){.check = check});
}

/* ---- In bounds, and exactly once ---- */

typedef struct coverage {
  size_t begin, end, grain;
  atomic_uchar *visits;
  atomic_int bad_chunks;
} coverage;

static void count_visits(size_t begin, size_t end, void *context) {
  coverage *c = context;
  if (begin >= end || begin < c->begin || end > c->end || (c->grain != FILCH_AUTO_GRAIN && end - begin > c->grain)) {
    c->bad_chunks++;
    return;
  }
  for (size_t i = begin; i < end; i++) c->visits[i - c->begin]++;
}

static bool covers(any_loop loop, size_t begin, size_t length, size_t grain) {
  coverage c = {.begin = begin, .end = begin + length, .grain = grain, .visits = calloc(length + 1, 1)};
  loop(c.begin, c.end, grain, count_visits, &c);
  bool is_exact = c.bad_chunks == 0;
  for (size_t i = 0; i < length; i++) is_exact &= c.visits[i] == 1;
  free(c.visits);
  return is_exact;
}

static void check_coverage(const loop_case *c) {
  static const size_t lengths[] = {1, 2, 3, 7, 8, 47, 48, 100, 1025, 20011};
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    cr_assert(covers(c->loop, 0, lengths[i], c->grain), "length %zu", lengths[i]);
    cr_assert(covers(c->loop, 13, lengths[i], c->grain), "length %zu", lengths[i]);
    cr_assert(covers(c->loop, SIZE_MAX - lengths[i], lengths[i], c->grain), "length %zu", lengths[i]);
  }
  cr_assert(covers(c->loop, SIZE_MAX - 5, 5, SIZE_MAX));
}

Test(matrix, each_index_is_visited_once_even_at_the_end_of_size_t) { run_matrix(1, check_coverage); }

static void add_length(size_t begin, size_t end, void *total) { *(atomic_size_t *)total += end - begin; }

static void check_extreme_ranges(const loop_case *c) {
  coverage nothing = {0};
  c->loop(5, 5, c->grain, count_visits, &nothing);
  c->loop(9, 2, c->grain, count_visits, &nothing);
  c->loop(SIZE_MAX, 0, c->grain, count_visits, &nothing);
  cr_assert_eq(nothing.bad_chunks, 0);
  if (c->loop == loop_kinds[3]) return; /* It visits the indices one by one. */
  atomic_size_t total = 0;
  c->loop(0, SIZE_MAX, c->grain != FILCH_AUTO_GRAIN ? SIZE_MAX / (3 * c->grain) : FILCH_AUTO_GRAIN, add_length, &total);
  cr_assert_eq(total, SIZE_MAX);
}

Test(matrix, empty_and_reversed_ranges_do_nothing_and_the_whole_of_size_t_works) {
  run_matrix(1, check_extreme_ranges);
}

/* ---- Needs a steal ---- */

typedef struct handshake {
  size_t last;
  latch last_has_run;
  int last_rounding;
  void *last_context;
} handshake;

/* The caller runs the first chunk, so it blocks until a thief has run the last. */
static void first_waits_for_last(size_t begin, size_t end, void *context) {
  handshake *h = context;
  if (end == h->last + 1) {
    h->last_rounding = fegetround();
    h->last_context = filch_context_get();
    latch_open(&h->last_has_run);
  }
  if (begin == 0) latch_wait(&h->last_has_run);
}

static void check_steal(const loop_case *c) {
  const uint64_t steals_before = filch_counters_read(NULL).steals;
  handshake h = {.last = c->grain == 7 ? 7 : 1, .last_has_run = LATCH_CLOSED};
  c->loop(0, h.last + 1, c->grain, first_waits_for_last, &h);
  cr_assert_gt(filch_counters_read(NULL).steals, steals_before);
}

Test(matrix, the_second_of_two_chunks_is_stolen_while_the_first_blocks) { run_matrix(2, check_steal); }

static void do_nothing(void) {}
FILCH_VOID_TASK(do_nothing);

static void run_rounding_upward(void *context) {
  const loop_case *c = context;
  handshake h = {.last = 99, .last_has_run = LATCH_CLOSED};
  filch_task(do_nothing) older[4]; /* So that the loop's first spawn is not the outermost. */
  for (size_t i = 0; i < 4; i++) filch_spawn(do_nothing, &older[i]);
  fesetround(FE_UPWARD);
  c->loop(0, h.last + 1, c->grain, first_waits_for_last, &h);
  fesetround(FE_TONEAREST);
  for (size_t i = 4; i-- > 0;) filch_sync(do_nothing, &older[i]);
  cr_assert_eq(h.last_rounding, FE_UPWARD);
  cr_assert_eq(h.last_context, context);
}

static void check_inheritance(const loop_case *c) {
  loop_case copy = *c;
  filch_context_run(&copy, run_rounding_upward, &copy);
}

Test(matrix, stolen_chunks_inherit_the_rounding_mode_and_context) { run_matrix(2, check_inheritance); }

/* ---- Nesting ---- */

typedef struct nest {
  const loop_case *c;
  atomic_int reentries, bad_inner_loops, outer_visits;
} nest;

static _Thread_local bool is_in_outer_body;

/* The flag stands for a held mutex, or per-thread scratch. */
static void run_inner_loops(size_t begin, size_t end, void *context) {
  nest *n = context;
  if (is_in_outer_body) n->reentries++;
  is_in_outer_body = true;
  for (size_t i = begin; i < end; i++) {
    const size_t slot = filch_slot();
    handshake h = {.last = 20, .last_has_run = LATCH_CLOSED};
    /* One outer index blocks its inner loop on a thief, so that this thread really does wait as a joiner. */
    if (i == 0 && filch_worker_count() > 1) n->c->loop(0, h.last + 1, n->c->grain, first_waits_for_last, &h);
    if (!covers(loop_kinds[i % LOOP_KINDS], i, 700, n->c->grain) || slot != filch_slot()) n->bad_inner_loops++;
    n->outer_visits++;
  }
  is_in_outer_body = false;
}

static void check_nesting(const loop_case *c) {
  nest n = {.c = c};
  c->loop(0, 64, c->grain, run_inner_loops, &n);
  cr_assert_eq(n.outer_visits, 64);
  cr_assert_eq(n.bad_inner_loops, 0);
  cr_assert_eq(n.reentries, 0);
}

Test(matrix, loops_nest_and_no_outer_chunk_starts_inside_another) { run_matrix(1, check_nesting); }
