#include <filch/pool.h>
#include <float.h>

#include "runtime/platform/placement.h"

static filch_status count_cores(size_t *cores) {
  filch_placement placement;
  const filch_status status = filch_placement_create(&(filch_placement_request){0}, &placement);
  if (status != FILCH_OK) return status;
  *cores = placement.workers;
  filch_placement_destroy(&placement);
  return FILCH_OK;
}

filch_status filch_pool_suggest_workers(size_t cores, double utilisation, double wait, double compute,
                                        size_t *workers) {
  if (workers == NULL) return FILCH_NULL_ARGUMENT;
  /* Written so that a NaN fails. */
  if (!(utilisation > 0 && utilisation <= 1 && wait >= 0 && wait <= DBL_MAX && compute > 0 && compute <= DBL_MAX)) {
    return FILCH_BAD_ESTIMATE;
  }
  const filch_status status = cores == 0 ? count_cores(&cores) : FILCH_OK;
  if (status != FILCH_OK) return status;
  const double rounded_up_by_half = (double)cores * utilisation * (1 + wait / compute) + 0.5;
  *workers = rounded_up_by_half < FILCH_MAX_WORKERS ? (size_t)rounded_up_by_half : FILCH_MAX_WORKERS;
  if (*workers == 0) *workers = 1;
  return FILCH_OK;
}
