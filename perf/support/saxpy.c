#include "perf/support/saxpy.h"

void saxpy(size_t begin, size_t end, void *context) {
  const saxpy_arrays arrays = *(const saxpy_arrays *)context;
  /* Without this, gcc at -O2 leaves a loop of unknown length scalar. */
#pragma omp simd
  for (size_t i = begin; i < end; i++) arrays.y[i] += arrays.factor * arrays.x[i];
}
