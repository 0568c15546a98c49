#ifndef FILCH_PLATFORM_FUTEX_H
#define FILCH_PLATFORM_FUTEX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Sleeps if the word holds `expected`. It may return spuriously, so call it in a loop. Returns false once the deadline,
 * on filch_clock_ns(), has passed. Like everything in platform/, it leaves errno alone and is no cancellation point. */
bool filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);

/* Does not touch the word, which may already have been freed. */
void filch_futex_wake(_Atomic uint32_t *word, int32_t count);

#endif
