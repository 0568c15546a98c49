/* The processor that the calling thread runs on. */
#ifndef FILCH_PLATFORM_CPU_H
#define FILCH_PLATFORM_CPU_H

#include <stdint.h>

/* A brief pause, for each iteration of a spin loop. */
void filch_cpu_relax(void);

/* Without -mprfchw, __builtin_prefetch fetches only for reading on x86-64. Older processors safely ignore prefetchw. */
static inline void filch_cpu_prefetch_for_write(const void *address) {
#ifdef __x86_64__
  __asm__("prefetchw %0" : : "m"(*(const char *)address));
#else
  __builtin_prefetch(address, 1);
#endif
}

/* Lets a thread of the same priority have this CPU. No wait may loop on it: a real-time thread would keep the CPU. */
void filch_cpu_yield(void);

/* Sleeps for some tens of microseconds, which lets a thread of any priority have this CPU. */
void filch_cpu_nap(void);

/* The OS's number for the CPU, or -1. */
int32_t filch_cpu_current(void);

/* Rounding, flush-to-zero and trap masks, without the exception flags, so that modes can be compared with ==. */
typedef uint64_t filch_float_mode;

/* Reading is inline, since a group does it for each task that it runs within a spawn. */
#if defined(__x86_64__)
/* The same six bits are the flags in MXCSR and the x87 status word, and the trap masks in the x87 control word. */
#define FILCH_X86_EXCEPTION_BITS 0x3FU

static inline filch_float_mode filch_float_mode_get(void) {
  uint16_t x87_control;
  __asm__ volatile("fnstcw %0" : "=m"(x87_control));
  return (uint64_t)x87_control << 32 | (__builtin_ia32_stmxcsr() & ~FILCH_X86_EXCEPTION_BITS);
}
#elif defined(__aarch64__)
static inline filch_float_mode filch_float_mode_get(void) {
  filch_float_mode mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
#else
filch_float_mode filch_float_mode_get(void);
#endif

void filch_float_mode_set(filch_float_mode mode);

#endif
