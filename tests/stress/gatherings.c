/* Like blockers.c, but several children are queued at once, and none goes on until all have a thread. One wake-up must
 * then lead to the next. */
#include <pthread.h>

#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

enum { MOST_GUESTS = 6 };

typedef struct guest {
  node *child;
  pthread_barrier_t *all_are_here;
} guest;

static int attend(void *args) {
  const guest *const self = args;
  pthread_barrier_wait(self->all_are_here);
  (void)run_node(self->child);
  return 0;
}
FILCH_TASK(int, attend, void *);

static void host_tasks(guest *guests, uint32_t count) {
  filch_task(attend) records[MOST_GUESTS];
  for (uint32_t i = 0; i < count; i++) filch_spawn(attend, &records[i], &guests[i]);
  pthread_barrier_wait(guests->all_are_here);
  for (uint32_t i = count; i > 0; i--) CHECK(filch_sync(attend, &records[i - 1]) == 0);
}

static void host_group(guest *guests, uint32_t count) {
  filch_group group;
  filch_group_init(&group);
  for (uint32_t i = 0; i < count; i++) filch_group_spawn(&group, attend, &guests[i], sizeof *guests);
  pthread_barrier_wait(guests->all_are_here);
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK);
}

static void gather(node *self, dice *luck, void (*host)(guest *guests, uint32_t count)) {
  for (uint32_t next = 0; next < self->child_count;) {
    if (one_in(luck, 2)) dawdle(luck);
    uint32_t count = 0;
    while (count < MOST_GUESTS && next + count < self->child_count && take_spare_thread(self->setting.world)) count++;
    if (count == 0) {
      (void)run_node(&self->children[next++]);
      continue;
    }
    pthread_barrier_t all_are_here;
    pthread_barrier_init(&all_are_here, NULL, count + 1);
    guest guests[MOST_GUESTS];
    for (uint32_t i = 0; i < count; i++) guests[i] = (guest){brief_child(self, next++), &all_are_here};
    host(guests, count);
    pthread_barrier_destroy(&all_are_here);
    return_spare_threads(self->setting.world, count);
  }
}

void gather_tasks(node *self, dice *luck) { gather(self, luck, host_tasks); }

void gather_group(node *self, dice *luck) { gather(self, luck, host_group); }
