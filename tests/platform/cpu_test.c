#include "runtime/platform/cpu.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <float.h>

#include "tests/platform/masks.h"

/* Volatile operands keep the compiler from doing the arithmetic itself. */
static double quotient(volatile double dividend, volatile double divisor) {
  volatile double result = dividend / divisor;
  return result;
}

Test(cpu, current_is_the_one_that_the_thread_is_bound_to) {
  int cpus[2];
  const uint32_t count = list_own_cpus(cpus, 2);
  for (uint32_t i = 0; i < count; i++) {
    narrow_to_cpu(cpus[i]);
    filch_cpu_yield();
    cr_assert_eq(filch_cpu_current(), cpus[i]);
  }
}

Test(float_mode, carries_the_rounding_direction) {
  const filch_float_mode nearest = filch_float_mode_get();
  const double nearest_third = quotient(1, 3);
  cr_assert_eq(fesetround(FE_UPWARD), 0);
  const filch_float_mode upward = filch_float_mode_get();
  cr_assert_neq(upward, nearest);

  filch_float_mode_set(nearest);
  cr_assert_eq(fegetround(), FE_TONEAREST);
  cr_assert(quotient(1, 3) == nearest_third);
  filch_float_mode_set(upward);
  cr_assert_eq(fegetround(), FE_UPWARD);
  cr_assert(quotient(1, 3) > nearest_third);
}

Test(float_mode, neither_holds_nor_clears_exception_flags) {
  feclearexcept(FE_ALL_EXCEPT);
  const filch_float_mode clean = filch_float_mode_get();
  quotient(1, 0);
  cr_assert_eq(filch_float_mode_get(), clean);
  filch_float_mode_set(clean);
  cr_assert(fetestexcept(FE_DIVBYZERO));
}

#if defined(__x86_64__) || defined(__aarch64__)
Test(float_mode, carries_flush_to_zero) {
#if defined(__x86_64__)
  const filch_float_mode flush_bit = 1 << 15;
#else
  const filch_float_mode flush_bit = 1 << 24;
#endif
  const filch_float_mode gradual = filch_float_mode_get();
  filch_float_mode_set(gradual | flush_bit);
  cr_assert_eq(filch_float_mode_get(), gradual | flush_bit);
  cr_assert(quotient(DBL_MIN, 3) == 0);
  filch_float_mode_set(gradual);
  cr_assert(quotient(DBL_MIN, 3) > 0);
}
#endif

#if defined(__x86_64__)
Test(float_mode, enabling_a_trap_does_not_fire_on_an_old_flag) {
  const filch_float_mode quiet = filch_float_mode_get();
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO);
  const filch_float_mode trapping = filch_float_mode_get();
  filch_float_mode_set(quiet);
  volatile long double number = 0;
  number = 1 / number;

  filch_float_mode_set(trapping);
  number = 1;
  number = number + number;
  cr_assert(number == 2);
  cr_assert_eq(fegetexcept(), FE_DIVBYZERO);
}
#endif
