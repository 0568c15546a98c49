/* Two parents take both workers, and each waits for a child. In most pools the children would never get a worker. Here
 * a job that waits for one that has not started runs it. */
#include <pthread.h>
#include <stdio.h>

#include "examples/support/pools.h"

enum { PARENTS = 2 };
static filch_pool *pool;
static pthread_barrier_t both_are_running;

static int square(void *number) {
  *(int *)number *= *(int *)number;
  return 0;
}

static int parent(void *number) {
  pthread_barrier_wait(&both_are_running);
  filch_future *child = NULL;
  filch_status status = filch_pool_submit(pool, square, number, &child);
  if (status == FILCH_OK) status = filch_future_wait(child, NULL);
  filch_future_release(child);
  pthread_barrier_wait(&both_are_running);
  return (int)status;
}

int main(int argc, char **argv) {
  parse_numbers(argc, argv, NULL, 0);
  pthread_barrier_init(&both_are_running, NULL, PARENTS);
  check(filch_pool_create(&(filch_pool_config){.workers = PARENTS}, &pool));
  int numbers[PARENTS] = {3, 4};
  check(filch_pool_map(pool, parent, numbers, PARENTS, sizeof *numbers, NULL, NULL));
  check(filch_pool_destroy(pool));
  printf("the parents got %d and %d\n", numbers[0], numbers[1]);
  finish_output();
}
