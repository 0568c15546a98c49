#include <filch/filch.h>

#include "perf/host/pipeline_contender.h"

/* The kernel checks the count of items, which a failure would leave wrong. */
void run_pipeline(pipeline_item *items, size_t stage_pairs) {
  filch_stage stages[2 * MOST_STAGE_PAIRS];
  for (size_t pair = 0; pair < stage_pairs; pair++) {
    stages[2 * pair] = (filch_stage){step_in_parallel, FILCH_STAGE_PARALLEL};
    stages[2 * pair + 1] = (filch_stage){step_in_order, FILCH_STAGE_SERIAL};
  }
  (void)filch_parallel_pipeline(items, PIPELINE_CAPACITY, sizeof *items, make_item, stages, 2 * stage_pairs, NULL, NULL,
                                NULL);
}
