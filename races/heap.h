/* The allocator. */
#ifndef FILCH_RACES_HEAP_H
#define FILCH_RACES_HEAP_H

#include <stdbool.h>

/* Whether anything has called the finder's allocator. Nothing does if it came too late, in a plugin. */
bool filch_race_has_heap(void);

#endif
