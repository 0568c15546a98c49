/* Nodes that block, outside the library, until another thread has run their child. A lost wake-up hangs them.
 *
 * While fewer threads block than the runtime has, one of the rest is idle, or joins something above a blocked node
 * whose child has not started. Either way it may take that child. */
#include <semaphore.h>

#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

typedef struct rendezvous {
  node *child;
  bool is_at_start; /* Otherwise the parent blocks until the child has ended. */
  sem_t signal;
} rendezvous;

static void run_and_signal(void *context) {
  rendezvous *const self = context;
  if (self->is_at_start) sem_post(&self->signal);
  (void)run_node(self->child);
  if (!self->is_at_start) sem_post(&self->signal);
}

static void await_signal(void *context) {
  while (sem_wait(&((rendezvous *)context)->signal) != 0) continue;
}

static void block_on_each_child(node *self, dice *luck, filch_function block) {
  for (uint32_t i = 0; i < self->child_count; i++) {
    if (one_in(luck, 2)) dawdle(luck); /* So that the others are caught at every stage of falling asleep. */
    rendezvous meeting = {.child = brief_child(self, i), .is_at_start = one_in(luck, 2)};
    sem_init(&meeting.signal, 0, 0);
    if (take_spare_thread(self->setting.world)) {
      block(&meeting);
      return_spare_threads(self->setting.world, 1);
    } else {
      (void)run_node(meeting.child);
    }
    sem_destroy(&meeting.signal);
  }
}

static void meet_in_join(void *meeting) { filch_join(await_signal, meeting, run_and_signal, meeting); }

void block_on_task(node *self, dice *luck) { block_on_each_child(self, luck, meet_in_join); }

enum { LOOP_LENGTH = 5 };

static void meet_at_ends(size_t begin, size_t end, void *meeting) {
  if (begin == 0) await_signal(meeting);
  if (end == LOOP_LENGTH) run_and_signal(meeting);
}

static void meet_in_loop(void *meeting) { filch_parallel_for(0, LOOP_LENGTH, 1, meet_at_ends, meeting); }

void block_on_loop(node *self, dice *luck) { block_on_each_child(self, luck, meet_in_loop); }

static int signal_from_group(void *args) {
  run_and_signal(*(void **)args);
  return 0;
}

static void meet_in_group(void *meeting) {
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, signal_from_group, &meeting, sizeof meeting);
  await_signal(meeting);
  CHECK(filch_group_wait(&group, NULL) == FILCH_OK);
}

void block_on_group(node *self, dice *luck) { block_on_each_child(self, luck, meet_in_group); }
