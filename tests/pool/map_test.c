#include "tests/pool/fixture.h"

enum { ITEMS = 3000 };

typedef struct item {
  size_t value;
  atomic_int runs;
} item;

static item items[ITEMS];
static atomic_size_t started;

static int square(void *argument) {
  item *const self = argument;
  const size_t index = (size_t)(self - items);
  started++;
  self->value = index * index;
  self->runs++;
  return index % 1000 == 999 ? (int)index : 0;
}

typedef struct receiver {
  filch_pool *pool;
  size_t received, most_ahead;
  size_t stop_at, shut_down_at; /* Counts of items received; 0 for never. */
} receiver;

static int receive(size_t index, filch_status outcome, int error, void *context) {
  receiver *const self = context;
  REQUIRE(index == self->received++ && items[index].runs == (outcome != FILCH_CANCELLED));
  if (outcome != FILCH_CANCELLED) {
    REQUIRE(items[index].value == index * index && (outcome == FILCH_FAILED) == (index % 1000 == 999));
    REQUIRE(error == (outcome == FILCH_FAILED ? (int)index : 0));
  }
  const size_t started_by_now = started;
  if (started_by_now > index + self->most_ahead) self->most_ahead = started_by_now - index;
  if (self->received == self->shut_down_at) REQUIRE(filch_pool_shutdown(self->pool) == FILCH_OK);
  return self->received == self->stop_at;
}

static filch_status map_items(receiver *self) {
  return filch_pool_map(self->pool, square, items, ITEMS, sizeof *items, receive, self);
}

Test(map, results_come_in_order_from_a_bounded_window_under_every_policy) {
  for (int policy = FILCH_FULL_BLOCK; policy <= FILCH_FULL_DISCARD_OLDEST; policy++) {
    memset(items, 0, sizeof items);
    started = 0;
    receiver self = {.pool = create_pool((filch_pool_config){
                         .workers = 3, .queue_capacity = 8, .when_full = (filch_full_policy)policy})};
    cr_assert_eq(map_items(&self), FILCH_FAILED);
    cr_assert(self.received == ITEMS && self.most_ahead <= 3 + 8);
    const filch_pool_stats stats = finish(self.pool);
    cr_assert(stats.failed == 3 && stats.completed == ITEMS - 3 && stats.caller_ran == 0 && stats.rejected == 0);
  }
}

Test(map, it_needs_no_receiver_and_no_items) {
  filch_pool *const pool = create_pool((filch_pool_config){.workers = 2, .queue_capacity = FILCH_UNBOUNDED});
  cr_assert_eq(filch_pool_map(pool, square, NULL, 0, sizeof *items, receive, NULL), FILCH_OK);
  cr_assert_eq(filch_pool_map(pool, square, items, 999, sizeof *items, NULL, NULL), FILCH_OK);
  cr_assert(started == 999 && items[998].value == (size_t)998 * 998);
  finish(pool);
}

Test(map, an_early_end_still_receives_every_accepted_item) {
  for (size_t stops = 0; stops <= 1; stops++) {
    memset(items, 0, sizeof items);
    receiver self = {.pool = create_pool((filch_pool_config){.workers = 2, .queue_capacity = 8})};
    *(stops ? &self.stop_at : &self.shut_down_at) = 50;
    cr_assert_eq(map_items(&self), stops ? FILCH_CANCELLED : FILCH_SHUT_DOWN);
    cr_assert(self.received >= 50 && self.received < 60);
    cr_assert_eq(finish(self.pool).submitted, self.received);
  }
}

static int map_from_job(void *self) { return map_items(self) != FILCH_FAILED; }

Test(map, the_only_worker_can_map_over_its_own_pool_within_the_bound) {
  receiver self = {.pool = create_pool((filch_pool_config){.workers = 1, .queue_capacity = 2})};
  cr_assert_eq(run_in(self.pool, map_from_job, &self), FILCH_OK);
  cr_assert(finish(self.pool).peak_queued == 2 && self.received == ITEMS);
}

typedef struct relay {
  filch_pool *pool;
  gate *other_worker;
  latch has_last_run;
} relay;

typedef struct leg {
  relay *all;
  bool waits, is_last;
} leg;

static int run_leg(void *argument) {
  const leg *const self = argument;
  if (self->is_last) latch_open(&self->all->has_last_run);
  if (!self->waits) return 0;
  latch_open(&self->all->other_worker->exit);
  latch_wait(&self->all->has_last_run);
  return 0;
}

static int map_legs(void *argument) {
  relay *const all = argument;
  leg legs[] = {{.all = all}, {.all = all, .waits = true}, {.all = all, .is_last = true}};
  return (int)filch_pool_map(all->pool, run_leg, legs, 3, sizeof *legs, NULL, NULL);
}

Test(map, a_job_queues_its_whole_window_so_another_worker_can_run_a_later_item) {
  gate other_worker = GATE_CLOSED;
  relay all = {create_pool((filch_pool_config){.workers = 2, .queue_capacity = 1}), &other_worker, LATCH_CLOSED};
  occupy(all.pool, &other_worker, 1);
  cr_assert_eq(run_in(all.pool, map_legs, &all), FILCH_OK);
  const filch_pool_stats stats = finish(all.pool);
  cr_assert(stats.caller_ran == 0 && stats.overflowed == 2);
}
