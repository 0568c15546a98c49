#include "runtime/platform/cpu.h"

#include <errno.h>
#include <sched.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"

/* A real-time thread has no timer slack, and a shorter sleep could be over before another thread has run. */
enum { NAP_NS = 15000 };

void filch_cpu_nap(void) {
  _Atomic uint32_t never_woken = 0;
  (void)filch_futex_wait(&never_woken, 0, filch_clock_ns() + NAP_NS);
}

void filch_cpu_yield(void) {
  const int saved_errno = errno;
  sched_yield();
  errno = saved_errno;
}

int32_t filch_cpu_current(void) {
  const int saved_errno = errno;
  const int32_t cpu = sched_getcpu();
  errno = saved_errno;
  return cpu;
}

#if defined(__x86_64__)

#include <xmmintrin.h>

void filch_cpu_relax(void) { _mm_pause(); }

void filch_float_mode_set(filch_float_mode mode) {
  const uint16_t x87_control = (uint16_t)(mode >> 32);
  uint16_t x87_status = 0;
  __asm__ volatile("fnstsw %0" : "=m"(x87_status));
  /* Unmasking an x87 exception whose flag earlier work left set would trap at once, so clear the flags first. */
  if ((x87_status & ~(uint32_t)x87_control & FILCH_X86_EXCEPTION_BITS) != 0) __asm__ volatile("fnclex");
  __asm__ volatile("fldcw %0" : : "m"(x87_control));
  _mm_setcsr((uint32_t)mode | (_mm_getcsr() & FILCH_X86_EXCEPTION_BITS));
}

#elif defined(__aarch64__)

/* `yield` takes no time on most cores, so it would not slow a spin. */
void filch_cpu_relax(void) { __asm__ volatile("isb"); }

void filch_float_mode_set(filch_float_mode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }

#else

#include <fenv.h>

void filch_cpu_relax(void) { __asm__ volatile(""); }

/* Rounding is the only mode that C11 can read on its own. */
filch_float_mode filch_float_mode_get(void) { return (filch_float_mode)fegetround(); }

void filch_float_mode_set(filch_float_mode mode) { fesetround((int)mode); }

#endif
