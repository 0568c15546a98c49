/* An owner and three thieves at full speed. Usage: deque_stress split|fenced [ROUNDS [SEED]] */
#include <inttypes.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/deque/fixture.h"

enum { THIEVES = 3, ENTRIES = 20000, DEFAULT_ROUNDS = 20, EXIT_SKIPPED = 77 };

/* The payload is plain, so that ThreadSanitizer checks that a steal acquires it. */
typedef struct job {
  intptr_t payload;
  atomic_int times_taken;
} job;

static fixture f;
static job jobs[ENTRIES + 1];
static atomic_bool is_round_over;
static atomic_long steal_count, fence_count;

static bool run_membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

static bool heavy_fence(void) {
  atomic_fetch_add_explicit(&fence_count, 1, memory_order_relaxed);
  return run_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

static bool take(intptr_t entry) {
  if (entry == NOTHING) return false;
  REQUIRE(entry > 0 && entry <= ENTRIES && jobs[entry].payload == entry);
  REQUIRE(atomic_fetch_add_explicit(&jobs[entry].times_taken, 1, memory_order_relaxed) == 0);
  return true;
}

static void *rob(void *seed) {
  uint64_t random = (uintptr_t)seed;
  while (!atomic_load_explicit(&is_round_over, memory_order_relaxed)) {
    if (take(steal(&f))) {
      atomic_fetch_add_explicit(&steal_count, 1, memory_order_relaxed);
    } else if (!ask(&f) && random_below(&random, 4) == 0) {
      REQUIRE(force_with(&f, heavy_fence));
    }
    if (random_below(&random, 4096) == 0) sched_yield();
  }
  return NULL;
}

/* The cursor is on the heap, so that AddressSanitizer sees a thief that touches it after the detach. */
static filch_detail_cursor *change_cursor(filch_detail_cursor *old) {
  (void)filch_deque_detach(&f.deque, thrd_yield);
  free(old);
  filch_detail_cursor *const fresh = malloc(sizeof *fresh);
  REQUIRE(fresh != NULL);
  filch_deque_attach(&f.deque, fresh);
  return fresh;
}

static void add_jobs(intptr_t *pushed, intptr_t count) {
  for (; count > 0 && *pushed < ENTRIES; count--) {
    const intptr_t entry = ++*pushed;
    jobs[entry].payload = entry;
    push_range(&f, entry, entry);
  }
}

/* Without the owner's help, so private entries must be forced out. */
static void wait_until_robbed(void) {
  while (filch_deque_size(&f.deque) > 0) sched_yield();
}

static void own(filch_detail_cursor *cursor, intptr_t pushed, uint64_t random) {
  wait_until_robbed();
  while (pushed < ENTRIES) {
    /* Mostly a shallow deque, where the owner and the thieves want the same entries. */
    const uint32_t most = random_below(&random, 256) == 0 ? 300 : 5;
    add_jobs(&pushed, random_below(&random, most));
    for (uint32_t pops = random_below(&random, most + 1); pops > 0; pops--) (void)take(pop(&f));
    if (random_below(&random, 2048) == 0) cursor = change_cursor(cursor);
  }
  while (take(pop(&f))) continue;
  (void)filch_deque_detach(&f.deque, thrd_yield);
  free(cursor);
}

static void run_round(filch_deque_mode mode, uint64_t seed) {
  memset(jobs, 0, sizeof jobs);
  set_up(&f, mode, 2, (INT64_C(1) << (31 + seed % 2)) - 100);
  filch_detail_cursor *const cursor = change_cursor(NULL);
  intptr_t pushed = 0;
  add_jobs(&pushed, 8); /* No thief can ask yet, so some stay private. */
  atomic_store_explicit(&is_round_over, false, memory_order_relaxed);
  pthread_t thieves[THIEVES];
  for (uintptr_t i = 0; i < THIEVES; i++) {
    REQUIRE(pthread_create(&thieves[i], NULL, rob, (void *)(uintptr_t)(seed * THIEVES + i)) == 0);
  }
  own(cursor, pushed, seed);
  atomic_store_explicit(&is_round_over, true, memory_order_relaxed);
  for (int i = 0; i < THIEVES; i++) REQUIRE(pthread_join(thieves[i], NULL) == 0);
  for (int i = 1; i <= ENTRIES; i++) REQUIRE(atomic_load_explicit(&jobs[i].times_taken, memory_order_relaxed) == 1);
  tear_down(&f);
}

int main(int argc, char **argv) {
  const bool is_split = argc > 1 && strcmp(argv[1], "split") == 0;
  if (!is_split && (argc < 2 || strcmp(argv[1], "fenced") != 0)) {
    fprintf(stderr, "usage: %s split|fenced [ROUNDS [SEED]]\n", argv[0]);
    return EXIT_FAILURE;
  }
  if (is_split && !run_membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)) {
    perror("membarrier");
    return EXIT_SKIPPED;
  }
  const uint64_t rounds = argc > 2 ? strtoull(argv[2], NULL, 10) : DEFAULT_ROUNDS;
  const uint64_t seed = argc > 3 ? strtoull(argv[3], NULL, 10) : 1;
  fprintf(stderr, "%" PRIu64 " rounds from seed %" PRIu64 "\n", rounds, seed);
  for (uint64_t round = 0; round < rounds; round++) {
    run_round(is_split ? FILCH_DEQUE_SPLIT : FILCH_DEQUE_FENCED, seed + round);
  }
  const long steals = atomic_load_explicit(&steal_count, memory_order_relaxed);
  const long fences = atomic_load_explicit(&fence_count, memory_order_relaxed);
  fprintf(stderr, "%ld steals, %ld heavy fences\n", steals, fences);
  REQUIRE(steals > 0 && (fences > 0) == is_split);
  return EXIT_SUCCESS;
}
