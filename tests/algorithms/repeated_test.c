/* A loop that was slow last time is broadcast. */
#include <fenv.h>

#include "runtime/scheduler/broadcast.h"
#include "tests/support/check.h"
#include "tests/support/runtimes.h"
#include "tests/support/threads.h"

TestSuite(repeated, .timeout = 60);

bool real_run(filch_member *, uint32_t, filch_share_function, void *, uint64_t *) __asm__("__real_filch_broadcast_run");
bool counted_run(filch_member *self, uint32_t shares, filch_share_function function, void *argument,
                 uint64_t *cost) __asm__("__wrap_filch_broadcast_run");

filch_status real_placement(const filch_placement_request *,
                            filch_placement *) __asm__("__real_filch_placement_create");
filch_status roomy_placement(const filch_placement_request *request,
                             filch_placement *placement) __asm__("__wrap_filch_placement_create");

static bool has_cpu_for_each_worker;

/* A loop has no more shares than the machine has CPUs. */
filch_status roomy_placement(const filch_placement_request *request, filch_placement *placement) {
  const filch_status status = real_placement(request, placement);
  if (has_cpu_for_each_worker) placement->parallelism = placement->workers;
  return status;
}

static _Atomic uint32_t broadcasts;

bool counted_run(filch_member *self, uint32_t shares, filch_share_function function, void *argument, uint64_t *cost) {
  const bool was_sent = real_run(self, shares, function, argument, cost);
  broadcasts += was_sent;
  return was_sent;
}

typedef struct range {
  size_t begin, end;
  int rounding;
  uint8_t *visits;
} range;

static void visit_slowly(size_t begin, size_t end, void *context) {
  const range *const all = context;
  CHECK(all->begin <= begin && begin < end && end <= all->end && fegetround() == all->rounding);
  for (size_t i = begin; i < end; i++) all->visits[i - all->begin]++;
  if (begin == all->begin) nap_us(300);
}

static void repeat_loops(void *unused) {
  (void)unused;
  static const size_t lengths[] = {2, 3, 63, 65, 1000, 16411, 300007};
  for (size_t i = 0; i < 2 * sizeof lengths / sizeof *lengths; i++) {
    const size_t length = lengths[i / 2];
    const size_t begin = i % 2 == 0 ? 5 : SIZE_MAX - length;
    range all = {begin, begin + length, i % 2 == 0 ? FE_UPWARD : FE_TONEAREST, allocate(length, 1)};
    cr_assert_eq(fesetround(all.rounding), 0);
    filch_parallel_for(all.begin, all.end, FILCH_AUTO_GRAIN, visit_slowly, &all);
    const uint32_t broadcasts_before = broadcasts;
    filch_parallel_for(all.begin, all.end, FILCH_AUTO_GRAIN, visit_slowly, &all);
    cr_assert_eq(broadcasts, broadcasts_before + 1);
    for (size_t index = 0; index < length; index++) CHECK(all.visits[index] == 2);
    free(all.visits);
  }
}

Test(repeated, its_shares_cover_the_range_once_in_the_callers_rounding_mode) {
  has_cpu_for_each_worker = true;
  run_on_each_shape(2, repeat_loops, NULL);
}
