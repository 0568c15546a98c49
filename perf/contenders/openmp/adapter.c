#include "adapter.h"

void adapter_start(uint32_t workers) { omp_set_num_threads((int)workers); }

uint32_t adapter_worker_count(void) {
  int team_size = 0;
#pragma omp parallel
#pragma omp single nowait
  team_size = omp_get_num_threads();
  return (uint32_t)team_size;
}
