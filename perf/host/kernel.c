#include "perf/host/kernel.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KERNELS = 128 };

static kernel kernels[MAX_KERNELS];
static size_t kernel_count;

static void add(kernel added) {
  if (find_kernel(added.name) != NULL) errx(EXIT_FAILURE, "two kernels are named %s", added.name);
  if (kernel_count == MAX_KERNELS) errx(EXIT_FAILURE, "more than %d kernels", MAX_KERNELS);
  kernels[kernel_count++] = added;
}

void register_kernel(const char *name, kernel_prepare prepare, kernel_measure measure, const void *variant) {
  add((kernel){.name = name, .prepare = prepare, .measure = measure, .variant = variant});
}

void register_cold_kernel(const char *name, kernel_measure measure) {
  add((kernel){.name = name, .measure = measure, .cold = true});
}

const kernel *find_kernel(const char *name) {
  for (size_t i = 0; i < kernel_count; i++) {
    if (strcmp(kernels[i].name, name) == 0) return &kernels[i];
  }
  return NULL;
}
