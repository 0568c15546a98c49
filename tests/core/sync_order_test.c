/* Any order of syncs is correct, wherever the records lie. */
#include "tests/support/fib.h"
#include "tests/support/runtimes.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

TestSuite(sync_order, .timeout = 120);

/* Plain, so that a sanitizer checks that sync orders the task's writes. */
static uint64_t visit(uint32_t *runs, uint64_t number) {
  ++*runs;
  return 3 * number + 1;
}
FILCH_TASK(uint64_t, visit, uint32_t *, uint64_t);

typedef struct job {
  filch_task(visit) record;
  uint32_t runs;
  uint64_t number;
} job;

static void start_if(bool spawns, job *work, uint64_t number) {
  work->runs = 0;
  work->number = number;
  filch_spawn_if(spawns, visit, &work->record, &work->runs, number);
}

/* Asserts only on failure, since a passing assertion costs far more than a task. */
static void finish(job *work) {
  const uint64_t result = filch_sync(visit, &work->record);
  if (result != 3 * work->number + 1 || work->runs != 1) cr_assert_fail("a task ran %u times", work->runs);
}

static uint32_t random_below(uint64_t *state, size_t bound) {
  *state = *state * UINT64_C(6364136223846793005) + 1;
  return (uint32_t)(((*state >> 32) * bound) >> 32);
}

/* ---- Every order of a few ---- */

enum { FEW = 5, ORDERS_OF_FEW = 120 };

static void finish_in_order(job jobs[FEW], uint32_t order) {
  job *left[FEW];
  for (uint32_t i = 0; i < FEW; i++) left[i] = &jobs[i];
  for (uint32_t count = FEW; count > 0; order /= count--) {
    finish(left[order % count]);
    left[order % count] = left[count - 1];
  }
}

static void try_every_order_and_mix(void *unused) {
  (void)unused;
  job jobs[FEW];
  for (uint32_t spawns = 0; spawns < 1U << FEW; spawns++) {
    for (uint32_t order = 0; order < ORDERS_OF_FEW; order++) {
      for (uint32_t i = 0; i < FEW; i++) start_if(spawns >> i & 1, &jobs[i], order + i);
      finish_in_order(jobs, order);
    }
  }
}

Test(sync_order, every_order_with_every_mix_of_plain_calls) { run_on_each_shape(1, try_every_order_and_mix, NULL); }

/* The only thief takes the oldest spawns, and is then held, so the owner meets both done and queued ones. */
static void try_every_order_with_some_stolen(void *unused) {
  (void)unused;
  for (uint32_t round = 0; round < FEW * ORDERS_OF_FEW; round++) {
    job jobs[FEW];
    decoy busy;
    for (uint32_t i = 0; i < FEW; i++) {
      start_if(true, &jobs[i], i);
      if (i == round % FEW) send_decoy(&busy);
    }
    finish_in_order(jobs, round / FEW);
    recall_decoy(&busy);
  }
}

Test(sync_order, every_order_with_each_number_stolen) {
  for (int fenced = 0; fenced < 2; fenced++) {
    const filch_runtime_config config = {.workers = 2, .fenced = fenced};
    cr_assert_geq(run_with_config(config, try_every_order_with_some_stolen, NULL).steals, 2UL * FEW * ORDERS_OF_FEW);
  }
}

/* ---- Long runs ---- */

static void slide_windows(void *unused) {
  (void)unused;
  static const uint32_t widths[] = {1, 2, 3, 17, 1023, 1024, 1025};
  static job jobs[1025];
  for (size_t w = 0; w < sizeof widths / sizeof *widths; w++) {
    const uint32_t width = widths[w];
    const uint32_t total = 10000;
    for (uint32_t i = 0; i < total + width; i++) {
      if (i >= width) finish(&jobs[i % width]);
      if (i < total) start_if(true, &jobs[i % width], i);
    }
  }
}

Test(sync_order, sliding_windows_reuse_their_records) { run_on_each_shape(1, slide_windows, NULL); }

static job *start_on_heap(bool spawns, uint64_t number) {
  job *const work = malloc(sizeof *work);
  if (work == NULL) abort();
  start_if(spawns, work, number);
  return work;
}

/* Each record is freed straight after its sync, so a sanitizer sees any later touch. */
static void churn_heap_records(void *unused) {
  (void)unused;
  enum { MOST_LIVE = 40 };
  job *live[MOST_LIVE];
  size_t count = 0;
  uint64_t seed = filch_worker_count();
  for (uint32_t step = 0; step < 50000 || count > 0; step++) {
    if (step < 50000 && count < MOST_LIVE && (count == 0 || random_below(&seed, 2) == 0)) {
      live[count++] = start_on_heap(random_below(&seed, 8) != 0, step);
    } else {
      const uint32_t chosen = random_below(&seed, count);
      finish(live[chosen]);
      free(live[chosen]);
      live[chosen] = live[--count];
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it loses track of a random index. */
    if (step % 1000 == 0) cr_assert(fib_works());
  }
}

Test(sync_order, random_orders_of_heap_records_round_recursions) { run_on_each_shape(1, churn_heap_records, NULL); }

/* ---- A million before the first sync ---- */

enum { FLOOD = 1000000 };

/* Syncs job `first + k * stride`, modulo the count. */
typedef struct flood_order {
  uint64_t first, stride;
} flood_order;

static void flood(void *context) {
  const flood_order *const order = context;
  job *const jobs = malloc(FLOOD * sizeof *jobs);
  if (jobs == NULL) abort();
  for (uint32_t i = 0; i < FLOOD; i++) start_if(true, &jobs[i], i);
  if (filch_worker_count() > 1) AWAIT(filch_counters_read(NULL).steals > 0);
  for (uint64_t k = 0; k < FLOOD; k++) finish(&jobs[(order->first + k * order->stride) % FLOOD]);
  free(jobs);
  cr_assert(fib_works());
}

static void flood_each_mode(flood_order order) {
  (void)run_on_workers(1, flood, &order);
  (void)run_on_workers(3, flood, &order);
  (void)run_with_config((filch_runtime_config){.workers = 2, .fenced = 1}, flood, &order);
}

Test(sync_order, a_million_newest_first) { flood_each_mode((flood_order){FLOOD - 1, FLOOD - 1}); }
Test(sync_order, a_million_oldest_first) { flood_each_mode((flood_order){0, 1}); }
Test(sync_order, a_million_scattered) { flood_each_mode((flood_order){FLOOD / 2, 618033}); }
