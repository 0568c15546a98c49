/* A kernel is one piece of measured work. It is written once, in C that is also C++, and compiled for each contender
 * over that contender's adapter.h. */
#ifndef FILCH_PERF_HOST_KERNEL_H
#define FILCH_PERF_HOST_KERNEL_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kernel_job {
  uint64_t size; /* Each kernel says what it counts. */
  uint32_t workers;
  uint32_t threshold;  /* For this turn, in the kernel's own terms. With 0, every task is spawned. */
  const void *variant; /* As registered. */
} kernel_job;

/* Runs once in a process, before any warm-up. What it allocates lasts as long as the process. */
typedef void (*kernel_prepare)(const kernel_job *job);

/* Runs once in a turn. It checks its result, and gives a figure for which lower is better. */
typedef double (*kernel_measure)(const kernel_job *job);

typedef struct kernel {
  const char *name;
  kernel_prepare prepare; /* May be null. */
  kernel_measure measure;
  const void *variant;
  bool cold; /* Nothing is started or warmed for it: it calls adapter_start itself. */
} kernel;

/* Heads the block in which a file registers its kernels, so that no central list names them. */
#define REGISTER_KERNELS __attribute__((constructor)) static void register_kernels(void)

void register_kernel(const char *name, kernel_prepare prepare, kernel_measure measure, const void *variant);
void register_cold_kernel(const char *name, kernel_measure measure);

/* Null if there is none. */
const kernel *find_kernel(const char *name);

#ifdef __cplusplus
}
#endif

#endif
