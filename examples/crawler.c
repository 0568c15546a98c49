/* Workers as producers: each page holds more links than the queue has slots. In most pools every worker would soon be
 * blocked on the full queue, with nobody left to empty it. Here a job's own submits pass the bound instead. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/support/pools.h"

enum { WORKERS = 20, QUEUE_CAPACITY = 100, LINKS_PER_PAGE = 150 };

static filch_pool *pool;
static size_t page_count;
static atomic_bool *is_seen; /* A page is known by the address of its flag. */

/* The site is generated. Each page's first link is to the next, so all can be reached. */
static size_t link_target(size_t page, uint64_t link) {
  const uint64_t hash = (page * LINKS_PER_PAGE + link) * UINT64_C(0x9e3779b97f4a7c15);
  return (size_t)((link == 0 ? page + 1 : hash >> 32) % page_count);
}

static int fetch(void *page) {
  wait_ms(1);
  for (uint64_t link = 0; link < LINKS_PER_PAGE; link++) {
    atomic_bool *const target = &is_seen[link_target((size_t)((atomic_bool *)page - is_seen), link)];
    if (atomic_exchange_explicit(target, true, memory_order_relaxed)) continue;
    const filch_status status = filch_pool_execute(pool, fetch, target);
    if (status != FILCH_OK) return (int)status;
  }
  return 0;
}

int main(int argc, char **argv) {
  number_argument pages = {"PAGES", 1, 10000000, 5000};
  parse_numbers(argc, argv, &pages, 1);
  page_count = pages.value;
  is_seen = resize_array(NULL, page_count, sizeof *is_seen);
  for (size_t page = 0; page < page_count; page++) atomic_init(&is_seen[page], page == 0);

  check(filch_pool_create(&(filch_pool_config){.workers = WORKERS, .queue_capacity = QUEUE_CAPACITY}, &pool));
  const filch_deadline start = filch_deadline_after(0);
  check(filch_pool_execute(pool, fetch, &is_seen[0]));
  const filch_pool_stats stats = finish_pool(pool);
  free(is_seen);
  if (stats.completed != page_count) fail("crawled only %" PRIu64 " of %zu pages", stats.completed, page_count);
  printf("crawled %zu pages in %.2f s\n", page_count, seconds_since(start));
  printf("%" PRIu64 " links passed the queue's bound of %d, and it peaked at %zu\n", stats.overflowed, QUEUE_CAPACITY,
         stats.peak_queued);
  finish_output();
}
