#include "tests/stress/world.h"

#include <filch/fiber.h>
#include <pthread.h>

#include "tests/stress/jitter.h"
#include "tests/support/check.h"

enum { DEFAULT_WORKERS = 4, STACK_SIZE = 2 << 20 };

void prepare_default_runtime(void) {
  CHECK(setenv("FILCH_WORKERS", "4", 1) == 0); /* NOLINT(concurrency-mt-unsafe): there is one thread. */
}

static size_t choose_workers(dice *luck, uint32_t most) {
  static const uint32_t common[] = {1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 8, 8, 16};
  static const uint32_t rare[] = {33, 64, 64, MOST_WORKERS};
  const uint32_t workers = one_in(luck, 12) ? PICK(luck, rare) : PICK(luck, common);
  return workers < most ? workers : most;
}

static void open_runtime(venue *self, dice *luck, uint32_t most_workers) {
  filch_runtime_config config = {.workers = choose_workers(luck, most_workers), .stack_size = STACK_SIZE};
  config.fenced = one_in(luck, 3);
  config.pinning = (filch_pinning)roll_below(luck, 3);
  self->workers = config.workers;
  CHECK(filch_runtime_create(&config, &self->runtime) == FILCH_OK);
}

static void open_pool(venue *self, dice *luck, uint32_t most_workers) {
  static const size_t capacities[] = {1, 2, 7, 64, FILCH_UNBOUNDED};
  self->workers = choose_workers(luck, most_workers);
  filch_pool_config config = {.workers = self->workers, .stack_size = STACK_SIZE};
  config.queue_capacity = PICK(luck, capacities);
  config.when_full = one_in(luck, 3) ? FILCH_FULL_BLOCK : (filch_full_policy)roll_below(luck, 5);
  config.fenced = one_in(luck, 3);
  config.lazy_start = one_in(luck, 4);
  if (one_in(luck, 3)) { /* Threads come and go all the time. */
    config.workers = 1;
    config.max_workers = self->workers;
    config.idle_ns = 1 + roll_below(luck, 500000);
  }
  self->keeps_every_job = config.when_full == FILCH_FULL_BLOCK;
  CHECK(filch_pool_create(&config, &self->pool) == FILCH_OK);
  /* Pipelines, which run only where every job is kept, need all their fibers at once. */
  const filch_fiber_config fibers = {
      .max_fibers = !self->keeps_every_job && one_in(luck, 2) ? 1 + roll_below(luck, 4) : 0, .stack_size = STACK_SIZE};
  CHECK(filch_fiber_configure(self->pool, &fibers) == FILCH_OK);
}

world *create_world(dice *luck, uint32_t most_workers, bool has_neighbours, bool needs_pool) {
  world *const self = allocate(1, sizeof *self);
  self->default_runtime.workers = DEFAULT_WORKERS;
  self->runtime_count = has_neighbours ? 1 + roll_below(luck, MOST_RUNTIMES) : 1;
  self->pool_count = has_neighbours ? roll_below(luck, MOST_POOLS + 1) : 0;
  if (needs_pool && self->pool_count == 0) self->pool_count = 1;
  for (uint32_t i = 0; i < self->runtime_count; i++) {
    open_runtime(&self->runtimes[i], luck, i == 0 || most_workers < 8 ? most_workers : 8);
  }
  for (uint32_t i = 0; i < self->pool_count; i++) {
    open_pool(&self->pools[i], luck, most_workers);
    self->pool_visits[i].venue = &self->pools[i];
  }
  atomic_init(&self->spare_threads, (int32_t)self->runtimes[0].workers - 1);
  return self;
}

bool take_spare_thread(world *self) {
  if (atomic_fetch_sub_explicit(&self->spare_threads, 1, memory_order_relaxed) > 0) return true;
  return_spare_threads(self, 1);
  return false;
}

void return_spare_threads(world *self, uint32_t count) {
  atomic_fetch_add_explicit(&self->spare_threads, (int32_t)count, memory_order_relaxed);
}

static int wait_at(void *barrier) {
  pthread_barrier_wait(barrier);
  return 0;
}

/* The jobs end only if each gets a thread, which may have to be woken or started. */
static void gather_workers(const venue *place, dice *luck) {
  pthread_barrier_t all_are_here;
  pthread_barrier_init(&all_are_here, NULL, (unsigned)place->workers);
  for (size_t i = 0; i < (place->workers <= 16 ? 8 : 1) * place->workers; i++) {
    if (one_in(luck, (uint32_t)place->workers)) dawdle(luck);
    CHECK(filch_pool_execute(place->pool, wait_at, &all_are_here) == FILCH_OK);
  }
  CHECK(filch_pool_wait(place->pool) == FILCH_OK);
  pthread_barrier_destroy(&all_are_here);
}

static void close_pool(filch_pool *pool) {
  filch_pool_stats stats;
  CHECK(filch_pool_wait(pool) == FILCH_OK);
  CHECK(filch_pool_snapshot(pool, &stats) == FILCH_OK);
  CHECK(stats.queued == 0 && stats.active == 0 && stats.blocked == 0);
  CHECK(stats.submitted == stats.completed + stats.failed + stats.discarded + stats.cancelled);
  CHECK(filch_pool_destroy(pool) == FILCH_OK);
}

uint64_t destroy_world(world *self, dice *luck) {
  for (uint32_t i = 0; i < self->pool_count; i++) {
    if (self->pools[i].keeps_every_job) gather_workers(&self->pools[i], luck);
    close_pool(self->pools[i].pool);
  }
  uint64_t steals = 0;
  for (uint32_t i = 0; i < self->runtime_count; i++) {
    steals += filch_counters_read(self->runtimes[i].runtime).steals;
    CHECK(filch_runtime_destroy(self->runtimes[i].runtime) == FILCH_OK);
  }
  free(self);
  return steals;
}
