/* Stolen work computes as its caller would have. */
#include <fenv.h>
#include <float.h>

#include "tests/host/ways.h"
#include "tests/support/runtimes.h"

TestSuite(float_mode, .timeout = 60);

static const int roundings[] = {FE_UPWARD, FE_TOWARDZERO, FE_DOWNWARD, FE_TONEAREST};
enum { ROUNDINGS = sizeof roundings / sizeof *roundings };

/* Results that differ between any two modes. */
typedef struct probe {
  double tenth, negative_tenth, third, subnormal;
  long double long_tenth;
} probe;

static probe take_probe(void) {
  volatile double one = 1;
  volatile double least = DBL_MIN;
  return (probe){one / 10, -one / 10, one / 3, least / 4 * 0x1p100, (long double)one / 10};
}
FILCH_TASK(probe, take_probe);

static bool is_same(probe a, probe b) {
  return a.tenth == b.tenth && a.negative_tenth == b.negative_tenth && a.third == b.third &&
         a.subnormal == b.subnormal && a.long_tenth == b.long_tenth;
}

static void require_mode(void *expected) { REQUIRE(is_same(take_probe(), *(const probe *)expected)); }

static void require_mode_here_and_below(void *expected) {
  require_mode(expected);
  run_stolen_each_way(require_mode, expected);
}

static void require_thieves_to_follow(void) {
  probe expected = take_probe();
  run_stolen_each_way(require_mode_here_and_below, &expected);
  run_on_every_worker(require_mode, &expected);
  require_mode(&expected);
}

static void try_each_rounding(void *unused) {
  (void)unused;
  for (size_t i = 0; i < ROUNDINGS; i++) {
    const probe before = take_probe();
    REQUIRE(fesetround(roundings[i]) == 0 && !is_same(take_probe(), before));
    require_thieves_to_follow();
  }
}

static void try_each_rounding_on_a_worker(void *unused) { run_stolen_each_way(try_each_rounding, unused); }

Test(float_mode, rounding_set_after_the_start) { run_on_each_shape(2, try_each_rounding, NULL); }
Test(float_mode, rounding_set_inside_stolen_work) { run_on_each_shape(2, try_each_rounding_on_a_worker, NULL); }

static void flush_to_zero(void) {
#if defined(__x86_64__)
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040U);
#elif defined(__aarch64__)
  __asm__ volatile("mrs x9, fpcr\n orr x9, x9, #0x1000000\n msr fpcr, x9" : : : "x9");
#else
  cr_skip_test("no known way to flush to zero");
#endif
}

Test(float_mode, flush_to_zero_comes_and_goes) {
  use_default_workers("3");
  meet_every_worker(NULL);
  flush_to_zero();
  cr_assert(take_probe().subnormal == 0);
  require_thieves_to_follow();
  fesetenv(FE_DFL_ENV);
  cr_assert(take_probe().subnormal > 0);
  require_thieves_to_follow();
}

Test(float_mode, workers_do_not_keep_the_mode_that_they_were_born_in) {
  use_default_workers("3");
  fesetround(FE_UPWARD);
  meet_every_worker(NULL);
  fesetround(FE_TONEAREST);
  require_thieves_to_follow();
}

Test(float_mode, a_loop_has_its_own_beside_an_older_spawn) {
  use_default_workers("2");
  decoy busy;
  send_decoy(&busy);
  const probe at_spawn = take_probe();
  filch_task(take_probe) older;
  filch_spawn(take_probe, &older);
  fesetround(FE_UPWARD);
  probe at_loop = take_probe();
  latch_open(&busy.may_end);
  run_in_stolen_chunk(require_mode, &at_loop); /* Thieves take the oldest first, so the spawn has gone too. */
  cr_assert(is_same(filch_sync(take_probe, &older), at_spawn));
  recall_decoy(&busy);
}

static void *keep_own_rounding(void *rounding) {
  fesetround(*(const int *)rounding);
  probe expected = take_probe();
  for (uint32_t round = 0; round < 30; round++) run_stolen_each_way(require_mode, &expected);
  return NULL;
}

Test(float_mode, callers_each_keep_their_own) {
  use_default_workers("3");
  pthread_t callers[ROUNDINGS];
  for (size_t i = 0; i < ROUNDINGS; i++) callers[i] = start_thread(keep_own_rounding, (void *)&roundings[i]);
  for (size_t i = 0; i < ROUNDINGS; i++) pthread_join(callers[i], NULL);
  cr_assert_eq(filch_counters_read(NULL).steals, 30UL * WAYS * ROUNDINGS);
}
