/* What a contender supplies for the pipeline kernels. */
#ifndef FILCH_PERF_HOST_PIPELINE_CONTENDER_H
#define FILCH_PERF_HOST_PIPELINE_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PIPELINE_CAPACITY = 16, MOST_STAGE_PAIRS = 4 };

typedef struct pipeline_item {
  uint64_t number, steps;
} __attribute__((aligned(64))) pipeline_item;

/* The kernel's callbacks. Their context is unused. */
int make_item(void *item, bool *is_end, void *context);
int step_in_parallel(void *item, void *context);
int step_in_order(void *item, void *context);

/* Runs the source, and then that many pairs of a parallel stage and a serial one, in PIPELINE_CAPACITY buffers. */
void run_pipeline(pipeline_item *items, size_t stage_pairs);

#ifdef __cplusplus
}
#endif

#endif
