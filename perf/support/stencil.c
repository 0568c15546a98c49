#include "perf/support/stencil.h"

void stencil(size_t begin, size_t end, void *context) {
  const stencil_step step = *(const stencil_step *)context;
  const uint32_t *const left = step.from - 1;
  /* Without this, gcc at -O2 leaves a loop of unknown length scalar. */
#pragma omp simd
  for (size_t i = begin; i < end; i++) step.to[i] = left[i] + step.from[i] + step.from[i + 1];
}
