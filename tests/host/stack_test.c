/* A stack grows as the serial program's does, and a record on it is not touched after its sync. */
#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(stack, .timeout = 120);

enum { HEIGHT = 8, FRAME_SIZE = 128 * 1024 };

static _Thread_local size_t height_of_open_frame = SIZE_MAX;

typedef struct node {
  size_t height;
  bool uses_loops;
} node;

static void descend(void *context);

static void descend_from_loop(size_t begin, size_t end, void *child) {
  for (size_t i = begin; i < end; i++) descend(child);
}

/* A thread's frames fall in height, so it never holds more than the serial run does. */
static void descend(void *context) {
  const node *const self = context;
  volatile char frame[FRAME_SIZE];
  frame[0] = 1;
  const size_t outer_height = height_of_open_frame;
  REQUIRE(self->height < outer_height);
  height_of_open_frame = self->height;
  node child = {self->height - 1, self->uses_loops};
  if (self->height == 0) {
    nap_us(20);
  } else if (self->uses_loops) {
    filch_parallel_for(0, 2, 1, descend_from_loop, &child);
  } else {
    filch_join(descend, &child, descend, &child);
  }
  height_of_open_frame = outer_height;
  REQUIRE(frame[0] == 1);
}

static void descend_until_stolen_often(void *root) {
  while (filch_counters_read(NULL).steals < 300) descend(root);
}

Test(stack, large_frames_with_nested_joins_fit_in_the_serial_depth) {
  const filch_runtime_config config = {.workers = 6, .stack_size = (size_t)(HEIGHT + 2) * FRAME_SIZE};
  for (size_t way = 0; way < WAYS; way++) {
    (void)run_with_config(config, descend_until_stolen_often, &(node){HEIGHT, way == 1});
  }
}

/* ---- Tight loops ---- */

static uint32_t successor(_Atomic bool *has_begun, uint32_t number) {
  atomic_store_explicit(has_begun, true, memory_order_relaxed);
  return number + 1;
}
FILCH_TASK(uint32_t, successor, _Atomic bool *, uint32_t);

/* Now and then it waits for a thief, and so syncs just as the thief finishes. */
static void spawn_and_sync(filch_task(successor) *record, uint32_t round) {
  _Atomic bool has_begun = false;
  filch_spawn(successor, record, &has_begun, round);
  for (uint32_t spins = 0; round % 256 == 0 && !atomic_load_explicit(&has_begun, memory_order_relaxed); spins++) {
    if (spins > 10000) nap_us(10);
  }
  REQUIRE(filch_sync(successor, record) == round + 1);
}

/* AddressSanitizer sees a touch after this returns. */
__attribute__((noinline)) static void use_own_frame(uint32_t round) {
  filch_task(successor) record;
  spawn_and_sync(&record, round);
  _Atomic size_t sum = 0;
  filch_parallel_for(1, 4, 1, add_indices, &sum);
  REQUIRE(atomic_load_explicit(&sum, memory_order_relaxed) == 6);
}

/* Without a sanitizer, a pattern that is left in each record shows a late write. */
static void loop_tightly(void *unused) {
  (void)unused;
  enum { RECORDS = 64, PATTERN = 0x5A };
  filch_task(successor) records[RECORDS];
  unsigned char untouched[sizeof *records];
  memset(records, PATTERN, sizeof records);
  memset(untouched, PATTERN, sizeof untouched);
  for (uint32_t round = 0; round < 20000; round++) {
    use_own_frame(round);
    void *const record = &records[round % RECORDS];
    REQUIRE(memcmp(record, untouched, sizeof untouched) == 0);
    spawn_and_sync(record, round);
    memset(record, PATTERN, sizeof untouched);
  }
  cr_assert_gt(filch_counters_read(NULL).steals, 100);
}

Test(stack, records_are_not_touched_after_their_sync) { run_on_each_shape(2, loop_tightly, NULL); }
