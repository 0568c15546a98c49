/* A loop body that is compiled once, so that all contenders run the same vectorised instructions. */
#ifndef FILCH_PERF_SUPPORT_STENCIL_H
#define FILCH_PERF_SUPPORT_STENCIL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each array has one more cell before index 0, and one after the last index. */
typedef struct stencil_step {
  const uint32_t *from;
  uint32_t *to;
} stencil_step;

/* Each cell of `to` becomes a sum of its three neighbours in `from`. The context is a stencil_step. */
void stencil(size_t begin, size_t end, void *context);

#ifdef __cplusplus
}
#endif

#endif
