#include <filch/channel.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/fiber/fiber.h"
#include "runtime/fiber/future_waits.h"

struct filch_channel {
  size_t capacity, item_size;
  filch_lock lock; /* Guards the rest. */
  size_t oldest, count;
  size_t waiting; /* Also those that have been notified, and a closer that is cleaning up. */
  bool is_closed;
  filch_wait_queue senders, receivers;
  alignas(max_align_t) char items[];
};

filch_status filch_channel_create(size_t capacity, size_t item_size, filch_channel **channel) {
  if (channel == NULL) return FILCH_NULL_ARGUMENT;
  *channel = NULL;
  if (capacity == 0 || item_size == 0) return FILCH_BAD_CAPACITY;
  if (capacity <= PTRDIFF_MAX / 2 / item_size) *channel = malloc(sizeof **channel + capacity * item_size);
  if (*channel == NULL) return FILCH_NO_MEMORY;
  **channel = (filch_channel){.capacity = capacity, .item_size = item_size};
  return FILCH_OK;
}

static char *item_at(filch_channel *channel, size_t position) {
  return channel->items + position % channel->capacity * channel->item_size;
}

/* Without this, a fiber whose channel is always ready would never learn of its cancellation. */
static filch_status check_interruption(filch_deadline deadline) {
  const filch_fiber *const self = filch_current_fiber();
  return deadline != 0 && self != NULL && filch_fiber_is_interrupted(self) ? FILCH_INTERRUPTED : FILCH_OK;
}

static bool can_put(const filch_channel *channel) { return channel->is_closed || channel->count < channel->capacity; }

static bool can_get(const filch_channel *channel) { return channel->is_closed || channel->count > 0; }

/* Under the lock. */
static filch_status wait_until(filch_channel *channel, bool (*is_ready)(const filch_channel *), filch_wait_queue *queue,
                               filch_deadline deadline) {
  filch_status status = check_interruption(deadline);
  if (status != FILCH_OK || is_ready(channel)) return status;
  if (deadline == 0) return FILCH_TIMED_OUT;
  filch_fiber *const fiber = filch_current_fiber();
  if (fiber != NULL) filch_fiber_note_channel_wait(fiber);
  filch_waiter self;
  filch_wait_queue_enter(queue, &self);
  channel->waiting++;
  while (status == FILCH_OK && !is_ready(channel)) status = filch_waiter_sleep(&self, &channel->lock, deadline, true);
  channel->waiting--;
  filch_wait_queue_leave(queue, &self);
  return status;
}

/* Ends a put or a get. It notifies both sides, since the caller may have been a waiter with others behind it. */
static filch_status unlock(filch_channel *channel, filch_deadline deadline, filch_status status) {
  const filch_wakeup sender = can_put(channel) ? filch_wait_queue_notify(&channel->senders) : (filch_wakeup){0};
  filch_unlock_and_wake(&channel->lock,
                        can_get(channel) ? filch_wait_queue_notify(&channel->receivers) : (filch_wakeup){0});
  filch_wake(sender);
  FILCH_TSAN_ACQUIRE(channel);
  if (deadline != 0) filch_be_fair(); /* Last, since the channel may be destroyed meanwhile. */
  return status;
}

filch_status filch_channel_put(filch_channel *channel, const void *item, filch_deadline deadline) {
  if (channel == NULL || item == NULL) return FILCH_NULL_ARGUMENT;
  FILCH_TSAN_RELEASE(channel);
  filch_lock_acquire(&channel->lock);
  filch_status status = wait_until(channel, can_put, &channel->senders, deadline);
  if (channel->is_closed) status = FILCH_CLOSED;
  if (status == FILCH_OK) memcpy(item_at(channel, channel->oldest + channel->count++), item, channel->item_size);
  return unlock(channel, deadline, status);
}

filch_status filch_channel_try_put(filch_channel *channel, const void *item) {
  const filch_status status = filch_channel_put(channel, item, 0);
  return status == FILCH_TIMED_OUT ? FILCH_REJECTED : status;
}

filch_status filch_channel_get(filch_channel *channel, void *item, filch_deadline deadline) {
  if (channel == NULL || item == NULL) return FILCH_NULL_ARGUMENT;
  FILCH_TSAN_RELEASE(channel);
  filch_lock_acquire(&channel->lock);
  filch_status status = wait_until(channel, can_get, &channel->receivers, deadline);
  if (status == FILCH_OK && channel->count == 0) status = FILCH_CLOSED;
  if (status == FILCH_OK) {
    memcpy(item, item_at(channel, channel->oldest), channel->item_size);
    channel->oldest = (channel->oldest + 1) % channel->capacity;
    channel->count--;
  }
  return unlock(channel, deadline, status);
}

static filch_status close_channel(filch_channel *channel, bool discards, filch_function clean_up) {
  if (channel == NULL) return FILCH_NULL_ARGUMENT;
  FILCH_TSAN_RELEASE(channel);
  filch_lock_acquire(&channel->lock);
  const size_t oldest = channel->oldest;
  const size_t to_clean_up = clean_up != NULL ? channel->count : 0;
  if (discards) channel->count = 0;
  channel->is_closed = true;
  channel->waiting += to_clean_up > 0;
  filch_wake(filch_wait_queue_notify_all(&channel->senders));
  filch_unlock_and_wake(&channel->lock, filch_wait_queue_notify_all(&channel->receivers));
  if (to_clean_up == 0) return FILCH_OK;

  FILCH_TSAN_ACQUIRE(channel);
  for (size_t i = 0; i < to_clean_up; i++) clean_up(item_at(channel, oldest + i));
  FILCH_TSAN_RELEASE(channel);
  filch_lock_acquire(&channel->lock);
  channel->waiting--;
  filch_lock_release(&channel->lock);
  return FILCH_OK;
}

filch_status filch_channel_close(filch_channel *channel) { return close_channel(channel, false, NULL); }

filch_status filch_channel_close_now(filch_channel *channel, filch_function clean_up) {
  return close_channel(channel, true, clean_up);
}

filch_status filch_channel_destroy(filch_channel *channel) {
  if (channel == NULL) return FILCH_OK;
  filch_lock_acquire(&channel->lock);
  const bool is_in_use = channel->waiting > 0;
  filch_lock_release(&channel->lock);
  if (is_in_use) return FILCH_IN_USE;
  FILCH_TSAN_ACQUIRE(channel);
  free(channel);
  return FILCH_OK;
}
