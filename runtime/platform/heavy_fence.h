/* A heavy fence is the membarrier system call, which makes every running thread of the process execute a memory fence.
 * It is slow, but lets the other threads' common paths do without fences. */
#ifndef FILCH_PLATFORM_HEAVY_FENCE_H
#define FILCH_PLATFORM_HEAVY_FENCE_H

#include <stdbool.h>

/* Registers the process, once, and tries one fence. False if the kernel or a sandbox refuses it now. */
bool filch_heavy_fence_enable(void);

/* Enabling takes microseconds when it was done before or the process has one thread, and milliseconds otherwise. */
bool filch_heavy_fence_enables_quickly(void);

/* False if it was refused, as by a sandbox that was entered after filch_heavy_fence_enable(). */
bool filch_heavy_fence(void);

#endif
