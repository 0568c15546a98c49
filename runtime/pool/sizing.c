#include "runtime/pool/sizing.h"

#include <filch/pool.h>
#include <float.h>

filch_status filch_pool_count_workers(const filch_placement_request *request, size_t *workers) {
  filch_placement placement;
  const filch_status status = filch_placement_create(request, &placement);
  if (status != FILCH_OK) return status;
  *workers = placement.workers;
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
  const filch_placement_request defaults = {.pinning = FILCH_PIN_OFF};
  const filch_status status = cores == 0 ? filch_pool_count_workers(&defaults, &cores) : FILCH_OK;
  if (status != FILCH_OK) return status;
  const double rounded_up_by_half = (double)cores * utilisation * (1 + wait / compute) + 0.5;
  *workers = rounded_up_by_half < FILCH_MAX_WORKERS ? (size_t)rounded_up_by_half : FILCH_MAX_WORKERS;
  if (*workers == 0) *workers = 1;
  return FILCH_OK;
}
