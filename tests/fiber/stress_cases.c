/* Seeded runs of random waits, cancels and stops, in which the counts must add up. */
#include "tests/fiber/fixture.h"
#include "tests/support/fib.h"

enum { ROUNDS = 40, FIBERS = 100, STEPS = 12 };

typedef struct world {
  filch_pool *pool;
  filch_channel *channel;
  _Atomic int ended, sent, received;
} world;

typedef struct actor {
  world *all;
  unsigned seed;
} actor;

static void step(world *all, int choice) {
  const filch_deadline soon = filch_deadline_after(choice % 200 * INT64_C(1000));
  int item = 0;
  filch_future *child = NULL;
  filch_task(fib) task;
  switch (choice % 6) {
    case 0:
      (void)filch_fiber_sleep(choice % 100000);
      break;
    case 1:
      all->sent += filch_channel_put(all->channel, &item, soon) == FILCH_OK;
      break;
    case 2:
      all->received += filch_channel_get(all->channel, &item, soon) == FILCH_OK;
      break;
    case 3:
      if (filch_fiber_start_with(all->pool, do_nothing, NULL, &(filch_job_options){.deadline = soon}, &child) !=
          FILCH_OK)
        break;
      (void)filch_future_wait_until(child, soon, NULL);
      filch_future_release(child);
      break;
    case 4:
      filch_spawn(fib, &task, 8);
      (void)filch_fiber_yield();
      CHECK(filch_sync(fib, &task) == 21);
      break;
    default:
      (void)filch_fiber_yield();
  }
}

static void note_end(void *self) { ((actor *)self)->all->ended++; }

static int act(void *argument) {
  actor *const self = argument;
  for (int i = 0; i < STEPS; i++) step(self->all, rand_r(&self->seed));
  note_end(self);
  return 0;
}

static void run_round(unsigned seed) {
  world all = {.channel = channel_of(2)};
  const filch_pool_config config = {.workers = 1 + seed % 5,
                                    .max_workers = 5,
                                    .idle_ns = 50000,
                                    .queue_capacity = 16,
                                    .when_full = seed % 3 == 0 ? FILCH_FULL_DISCARD_OLDEST : FILCH_FULL_BLOCK,
                                    .fenced = seed % 4 == 0};
  OK(filch_pool_create(&config, &all.pool));
  OK(filch_fiber_configure(all.pool, &(filch_fiber_config){.max_fibers = 40}));
  actor actors[FIBERS];
  int accepted = 0;
  for (int i = 0; i < FIBERS; i++) {
    actors[i] = (actor){&all, (unsigned)rand_r(&seed)};
    filch_future *future = NULL;
    if (filch_fiber_start_with(all.pool, act, &actors[i], &(filch_job_options){.clean_up = note_end}, &future) !=
        FILCH_OK)
      continue;
    accepted++;
    if (rand_r(&seed) % 4 == 0) (void)filch_future_wait_until(future, filch_deadline_after(50000), NULL);
    if (rand_r(&seed) % 4 == 0) (void)filch_future_cancel(future);
    filch_future_release(future);
  }
  if (rand_r(&seed) % 2 == 0) OK(filch_pool_shutdown_now(all.pool));
  OK(filch_pool_wait(all.pool));
  filch_pool_stats stats;
  OK(filch_pool_snapshot(all.pool, &stats));
  OK(filch_pool_destroy(all.pool));
  while (filch_channel_get(all.channel, &(int){0}, 0) == FILCH_OK) all.received++;
  OK(filch_channel_destroy(all.channel));
  CHECK(accepted > 0 && all.ended == accepted && all.sent == all.received);
  CHECK(stats.submitted == stats.completed + stats.cancelled + stats.discarded);
}

CASE(random_waits_cancels_and_stops) {
  for (unsigned seed = 0; seed < ROUNDS; seed++) {
    CHECK(printf("seed %u\r", seed) > 0 && fflush(stdout) == 0);
    run_round(seed);
  }
}
