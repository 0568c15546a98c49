#include "adapter.h"

void adapter_start(uint32_t workers) { (void)workers; }

uint32_t adapter_worker_count(void) { return 1; }
