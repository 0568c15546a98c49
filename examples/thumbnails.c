/* Backpressure: a quick producer feeds two slow workers through a queue of three, and is held back to their pace. One
 * job fails, which costs that one result. */
#include <errno.h>
#include <stdio.h>

#include "examples/support/pools.h"

enum { PICTURES = 10, CORRUPT_PICTURE = 7 };

typedef struct picture {
  int number;
  uint64_t cost_ms;
  char thumbnail[32];
  filch_future *future;
} picture;

static int make_thumbnail(void *argument) {
  picture *const self = argument;
  wait_ms(self->cost_ms);
  if (self->number == CORRUPT_PICTURE) return EILSEQ;
  snprintf(self->thumbnail, sizeof self->thumbnail, "thumbnail-%d.png", self->number);
  return 0;
}

int main(int argc, char **argv) {
  number_argument cost = {"MILLISECONDS", 1, 10000, 300};
  parse_numbers(argc, argv, &cost, 1);
  filch_pool *pool = NULL;
  check(filch_pool_create(&(filch_pool_config){.workers = 2, .queue_capacity = 3}, &pool));

  const filch_deadline start = filch_deadline_after(0);
  picture pictures[PICTURES];
  for (int i = 0; i < PICTURES; i++) {
    pictures[i] = (picture){.number = i + 1, .cost_ms = cost.value};
    const filch_deadline asked = filch_deadline_after(0);
    check(filch_pool_submit(pool, make_thumbnail, &pictures[i], &pictures[i].future));
    const double held = seconds_since(asked);
    printf("%.2f s  submitted picture %d", seconds_since(start), i + 1);
    if (held >= 0.005) printf(", held back for %.2f s", held);
    putchar('\n');
    fflush(stdout);
  }

  int results = 0;
  for (const picture *each = pictures; each < pictures + PICTURES; each++) {
    int error = 0;
    if (filch_future_wait(each->future, &error) == FILCH_OK) {
      printf("picture %d: %s\n", each->number, each->thumbnail);
      results++;
    } else {
      printf("picture %d: failed with error %d\n", each->number, error);
    }
    filch_future_release(each->future);
  }
  check(filch_pool_destroy(pool));
  printf("%d results and %d error in %.1f s\n", results, PICTURES - results, seconds_since(start));
  finish_output();
}
