/* A loop body that is compiled once, so that all contenders run the same vectorised instructions. */
#ifndef FILCH_PERF_SUPPORT_SAXPY_H
#define FILCH_PERF_SUPPORT_SAXPY_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct saxpy_arrays {
  float factor;
  const float *x;
  float *y;
} saxpy_arrays;

/* y += factor * x. The context is a saxpy_arrays. */
void saxpy(size_t begin, size_t end, void *context);

#ifdef __cplusplus
}
#endif

#endif
