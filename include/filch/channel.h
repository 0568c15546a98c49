/** @file
 * A bounded queue of items between any number of fibers and threads. Link `filch::fiber`.
 */
#ifndef FILCH_CHANNEL_H
#define FILCH_CHANNEL_H

#include <filch/deadline.h>
#include <filch/status.h>
#include <filch/task.h>

FILCH_DETAIL_BEGIN_C

/** Items leave in the order in which they came, and are copied bytewise. A forked child must not use one that it
 * inherited. */
typedef struct filch_channel filch_channel;

/** Makes room for `capacity` items of `item_size` bytes. On failure `*channel` is null. */
FILCH_DETAIL_API filch_status filch_channel_create(size_t capacity, size_t item_size, filch_channel **channel);

/** Waits for room, and copies the item in. Or it returns FILCH_CLOSED, FILCH_TIMED_OUT or FILCH_INTERRUPTED, and the
 * item is still the caller's. */
FILCH_DETAIL_API filch_status filch_channel_put(filch_channel *channel, const void *item, filch_deadline deadline);

/** The same, but it returns FILCH_REJECTED rather than wait. It never switches, and an interrupted fiber may use it. */
FILCH_DETAIL_API filch_status filch_channel_try_put(filch_channel *channel, const void *item);

/** Waits for an item, and copies it out. Or it returns FILCH_CLOSED, once the channel is closed and empty;
 * FILCH_TIMED_OUT; or FILCH_INTERRUPTED. With a deadline of 0 it never waits, and an interrupted fiber gets items. */
FILCH_DETAIL_API filch_status filch_channel_get(filch_channel *channel, void *item, filch_deadline deadline);

/** Refuses further items, also those of waiting senders. Receivers still get the items that it holds. */
FILCH_DETAIL_API filch_status filch_channel_close(filch_channel *channel);

/** Closes it, and discards its items. `clean_up`, which may be null, is given the address of each. */
FILCH_DETAIL_API filch_status filch_channel_close_now(filch_channel *channel, filch_function clean_up);

/** Frees it; or, while anyone is still waiting in it, returns FILCH_IN_USE. Accepts null. */
FILCH_DETAIL_API filch_status filch_channel_destroy(filch_channel *channel);

FILCH_DETAIL_END_C

#endif
