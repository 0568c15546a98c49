/* Counts and refuses the deque's allocations. Link with --wrap=aligned_alloc and --wrap=free. */
#ifndef FILCH_TESTS_DEQUE_RING_MEMORY_H
#define FILCH_TESTS_DEQUE_RING_MEMORY_H

#include <stdbool.h>

void refuse_rings(bool refuses);
int live_rings(void);

#endif
