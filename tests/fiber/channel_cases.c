#include "tests/fiber/fixture.h"

CASE(a_channel_is_bounded_and_keeps_its_order) {
  filch_channel *const channel = channel_of(3);
  int item = 0;
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < 3; i++) OK(filch_channel_try_put(channel, &i));
    CHECK(filch_channel_try_put(channel, &item) == FILCH_REJECTED);
    CHECK(filch_channel_put(channel, &item, filch_deadline_after(100000)) == FILCH_TIMED_OUT);
    for (int i = 0; i < 3; i++) CHECK(filch_channel_get(channel, &item, 0) == FILCH_OK && item == i);
    CHECK(filch_channel_get(channel, &item, 0) == FILCH_TIMED_OUT);
    CHECK(put_one(channel) == 0 && get_one(channel) == 0);
  }
  OK(filch_channel_destroy(channel));
}

CASE(closing_wakes_every_waiter_and_lets_receivers_drain) {
  filch_pool *const pool = pool_of(1);
  filch_channel *const empty = channel_of(1);
  filch_channel *const full = channel_of(1);
  CHECK(put_one(full) == 0);
  filch_future *const waits[] = {start(pool, get_one, empty), start(pool, get_one, empty), start(pool, put_one, full),
                                 start(pool, put_one, full)};
  let_all_suspend(pool);
  CHECK(filch_channel_destroy(full) == FILCH_IN_USE);
  OK(filch_channel_close(empty));
  OK(filch_channel_close(full));
  for (size_t i = 0; i < 4; i++) CHECK(finish(waits[i]) == FILCH_CLOSED);
  CHECK(get_one(full) == 0);
  CHECK(get_one(full) == FILCH_CLOSED && put_one(full) == FILCH_CLOSED);
  OK(filch_pool_destroy(pool));
  OK(filch_channel_destroy(empty));
  OK(filch_channel_destroy(full));
}

static int discarded_total;
static void add_discarded(void *item) { discarded_total += *(int *)item; }

CASE(closing_now_cleans_up_each_item_once) {
  filch_channel *const channel = channel_of(3);
  CHECK(put_one(channel) == 0 && get_one(channel) == 0);
  for (int item = 1; item <= 100; item *= 10) OK(filch_channel_try_put(channel, &item));
  OK(filch_channel_close_now(channel, add_discarded));
  OK(filch_channel_close_now(channel, add_discarded));
  CHECK(discarded_total == 111 && get_one(channel) == FILCH_CLOSED);
  OK(filch_channel_destroy(channel));
}

CASE(a_bad_channel_is_refused) {
  filch_channel *channel = NULL;
  CHECK(filch_channel_create(0, 1, &channel) == FILCH_BAD_CAPACITY);
  CHECK(filch_channel_create(1, 0, &channel) == FILCH_BAD_CAPACITY);
  CHECK(filch_channel_create(SIZE_MAX / 4 + 2, 4, &channel) == FILCH_NO_MEMORY && channel == NULL);
  CHECK(get_one(NULL) == FILCH_NULL_ARGUMENT && put_one(NULL) == FILCH_NULL_ARGUMENT);
  CHECK(filch_channel_close(NULL) == FILCH_NULL_ARGUMENT);
}

enum { ITEMS = 2000, PARTIES = 4 };

/* Items point to plain memory, so that ThreadSanitizer checks the channel's ordering. */
static int send_items(void *channel) {
  for (int i = 1; i <= ITEMS; i++) {
    int *const item = allocate(1, sizeof *item);
    *item = i;
    OK(filch_channel_put(channel, &item, FOREVER));
  }
  return 0;
}

static int sum_items(void *channel) {
  int sum = 0;
  for (int *item = NULL; filch_channel_get(channel, &item, FOREVER) == FILCH_OK; free(item)) sum += *item;
  return sum;
}

CASE(fibers_and_threads_share_a_channel) {
  filch_pool *const fibers = pool_of(2);
  filch_pool *const threads = pool_of(2);
  filch_channel *channel = NULL;
  OK(filch_channel_create(2, sizeof(int *), &channel));
  filch_future *senders[PARTIES];
  filch_future *receivers[PARTIES];
  OK(filch_pool_submit(threads, send_items, channel, &senders[0]));
  OK(filch_pool_submit(threads, sum_items, channel, &receivers[0]));
  for (size_t i = 1; i < PARTIES; i++) {
    senders[i] = start(fibers, send_items, channel);
    receivers[i] = start(fibers, sum_items, channel);
  }
  for (size_t i = 0; i < PARTIES; i++) CHECK(finish(senders[i]) == 0);
  OK(filch_channel_close(channel));
  int sum = 0;
  for (size_t i = 0; i < PARTIES; i++) sum += finish(receivers[i]);
  CHECK(sum == PARTIES * ITEMS * (ITEMS + 1) / 2);
  OK(filch_pool_destroy(fibers));
  OK(filch_pool_destroy(threads));
  OK(filch_channel_destroy(channel));
}
