/** @file
 * The work-stealing deque alone: a growable, lock-free Chase-Lev deque of pointers. Link `filch::deque`, which needs
 * only libc.
 *
 * One thread at a time, the owner, pushes and pops at one end. Any thread steals from the other. Whatever preceded a
 * push happens before the steal that takes its entry.
 */
#ifndef FILCH_DEQUE_H
#define FILCH_DEQUE_H

#include <filch/status.h>

FILCH_DETAIL_BEGIN_C

/** Holds up to 2^30 entries. */
typedef struct filch_deque filch_deque;

/** Acts as a full fence on the owner's thread, as Linux's `membarrier` does. Returns false if it could not. */
typedef bool (*filch_heavy_fence_function)(void);

/** With a null `heavy_fence`, the owner fences each operation. With one, it seldom does, and a thief that finds nothing
 * shared calls the function instead. On failure `*deque` is null. */
FILCH_DETAIL_API filch_status filch_deque_create(filch_heavy_fence_function heavy_fence, filch_deque **deque);

/** Nobody may still be using it. Accepts null. */
FILCH_DETAIL_API void filch_deque_destroy(filch_deque *deque);

/** For the owner. Returns FILCH_NO_MEMORY if the deque cannot grow. */
FILCH_DETAIL_API filch_status filch_deque_push(filch_deque *deque, void *entry);

/** For the owner: takes the newest entry. False if there is none. */
FILCH_DETAIL_API bool filch_deque_pop(filch_deque *deque, void **entry);

/** For anyone: takes the oldest entry. False if it saw none, or if the heavy fence failed. */
FILCH_DETAIL_API bool filch_deque_steal(filch_deque *deque, void **entry);

FILCH_DETAIL_END_C

#endif
