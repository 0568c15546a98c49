/* Work of a chosen length, down to nanoseconds. */
#ifndef FILCH_PERF_SUPPORT_BUSY_WORK_H
#define FILCH_PERF_SUPPORT_BUSY_WORK_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives `steps`, after that many rounds of arithmetic. */
uint64_t busy_work(uint64_t steps);

#ifdef __cplusplus
}
#endif

#endif
