/* Children that run on fibers of a later pool. The fibers suspend in each way that there is, but only between nodes,
 * since a node keeps its thread's slot and index. */
#include <filch/fiber.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

FILCH_TASK(uint64_t, run_node, node *);

enum { MOST_RECEIVERS = 6, LONGEST_WAIT_NS = 300000 };

/* Returns the pool, or null if the children must run some other way. */
static const venue *send_children_to_pool(node *parent, bool must_keep_every_job) {
  const setting *const own = &parent->setting;
  if (own->is_under_fiber || own->first_pool == own->world->pool_count) return NULL;
  visit *const pool_visit = &own->world->pool_visits[own->first_pool];
  if (must_keep_every_job && !pool_visit->venue->keeps_every_job) return NULL;
  for (node *child = parent->children; child < parent->children + parent->child_count; child++) {
    child->setting.visit = pool_visit;
    child->setting.is_under_fiber = true;
  }
  return pool_visit->venue;
}

static void pause_fiber(dice *luck) {
  if (one_in(luck, 2)) return;
  const filch_status status =
      one_in(luck, 2) ? filch_fiber_yield() : filch_fiber_sleep(roll_below(luck, LONGEST_WAIT_NS));
  CHECK(status == FILCH_OK || status == FILCH_INTERRUPTED);
}

static void run_between_pauses(node *child, dice *luck) {
  pause_fiber(luck);
  if (one_in(luck, 4)) {
    filch_task(run_node) task;
    filch_spawn(run_node, &task, child);
    pause_fiber(luck);
    CHECK(filch_sync(run_node, &task) == output_due(child));
  } else {
    (void)run_node(child);
  }
  pause_fiber(luck);
}

/* ---- A fiber for each child. It first waits for something that only its parent or a sibling can give. ---- */

typedef enum cue { NO_CUE, EARLIER_SIBLING, CANCELLATION, DESCRIPTOR, CUES } cue;

typedef struct fiber {
  node *child;
  dice luck;
  cue awaited;
  filch_future *future, *siblings_future;
  int descriptor;
} fiber;

static int await_cue_and_run(void *argument) {
  fiber *const self = argument;
  if (self->awaited == EARLIER_SIBLING) {
    const filch_status outcome = filch_future_wait(self->siblings_future, NULL);
    CHECK(outcome == FILCH_OK || outcome == FILCH_DISCARDED || outcome == FILCH_CANCELLED);
  } else if (self->awaited == CANCELLATION) {
    CHECK(filch_fiber_sleep(INT64_MAX) == FILCH_INTERRUPTED);
  } else if (self->awaited == DESCRIPTOR) {
    CHECK(filch_fiber_wait_fd(self->descriptor, POLLIN, FILCH_NO_DEADLINE) == FILCH_OK);
  }
  run_between_pauses(self->child, &self->luck);
  return 0;
}

static void skip_fiber(void *argument) { skip_node(((fiber *)argument)->child); }

static void start_and_cue(filch_pool *pool, fiber *self, dice *luck) {
  const filch_job_options options = {.clean_up = skip_fiber};
  const filch_status status = filch_fiber_start_with(pool, await_cue_and_run, self, &options, &self->future);
  if (status != FILCH_OK) {
    CHECK(status == FILCH_REJECTED || status == FILCH_TOO_MANY_FIBERS);
    skip_node(self->child);
    return;
  }
  if (self->awaited != CANCELLATION && self->awaited != DESCRIPTOR) return;
  dawdle(luck);
  if (self->awaited == CANCELLATION) (void)filch_future_cancel(self->future);
  if (self->awaited == DESCRIPTOR) CHECK(eventfd_write(self->descriptor, 1) == 0);
}

void run_as_fibers(node *self, dice *luck) {
  enum { MOST_CUED = 12 }; /* So that a wide node neither takes long nor runs out of descriptors. */
  const venue *const place = send_children_to_pool(self, false);
  if (place == NULL) {
    run_as_tasks(self, luck);
    return;
  }
  fiber *const fibers = allocate(self->child_count, sizeof *fibers);
  for (uint32_t i = 0; i < self->child_count; i++) {
    fiber *const each = &fibers[i];
    *each = (fiber){.child = brief_child(self, i), .luck = {roll(luck)}};
    if (i < MOST_CUED) each->awaited = (cue)roll_below(luck, CUES);
    if (i > 0) each->siblings_future = fibers[roll_below(luck, i)].future;
    if (each->awaited == EARLIER_SIBLING && each->siblings_future == NULL) each->awaited = NO_CUE;
    if (each->awaited == DESCRIPTOR) each->descriptor = eventfd(0, EFD_CLOEXEC);
    CHECK(each->descriptor >= 0);
    start_and_cue(place->pool, each, luck);
  }
  for (const fiber *each = fibers; each < fibers + self->child_count; each++) {
    if (each->future != NULL) CHECK((filch_future_wait(each->future, NULL) == FILCH_OK) == each->child->was_run);
  }
  for (const fiber *each = fibers; each < fibers + self->child_count; each++) {
    filch_future_release(each->future);
    if (each->awaited == DESCRIPTOR) CHECK(close(each->descriptor) == 0);
  }
  free(fibers);
}

/* ---- A pipeline: one fiber sends the children's numbers, others run them, and the parent collects them. ---- */

typedef struct stage {
  node *parent;
  filch_channel *to_run, *finished;
  uint32_t quota; /* A receiver that leaves after this many items cannot make up for another's lost wake-up. */
  dice luck;
  filch_future *future;
} stage;

static filch_deadline choose_deadline(dice *luck) {
  return one_in(luck, 6) ? filch_deadline_after(roll_below(luck, LONGEST_WAIT_NS)) : FILCH_NO_DEADLINE;
}

static void put_number(filch_channel *channel, uint32_t number, dice *luck) {
  filch_status status = one_in(luck, 6) ? filch_channel_try_put(channel, &number) : FILCH_REJECTED;
  while (status == FILCH_REJECTED || status == FILCH_TIMED_OUT) {
    status = filch_channel_put(channel, &number, choose_deadline(luck));
  }
  CHECK(status == FILCH_OK);
}

/* False once the channel is closed and empty. */
static bool get_number(filch_channel *channel, uint32_t *number, dice *luck) {
  filch_status status = FILCH_TIMED_OUT;
  while (status == FILCH_TIMED_OUT) status = filch_channel_get(channel, number, choose_deadline(luck));
  CHECK(status == FILCH_OK || status == FILCH_CLOSED);
  return status == FILCH_OK;
}

static int send_children(void *argument) {
  stage *const self = argument;
  for (uint32_t number = 0; number < self->parent->child_count; number++) {
    (void)brief_child(self->parent, number);
    put_number(self->to_run, number, &self->luck);
    if (one_in(&self->luck, 4)) pause_fiber(&self->luck);
  }
  return 0;
}

static int receive_children(void *argument) {
  stage *const self = argument;
  uint32_t least_next = 0;
  for (uint32_t number = 0; self->quota > 0 && get_number(self->to_run, &number, &self->luck); self->quota--) {
    CHECK(number >= least_next);
    least_next = number + 1;
    run_between_pauses(&self->parent->children[number], &self->luck);
    put_number(self->finished, number, &self->luck);
  }
  return 0;
}

void run_over_channels(node *self, dice *luck) {
  const venue *const place = send_children_to_pool(self, true);
  if (place == NULL) {
    run_as_fibers(self, luck);
    return;
  }
  stage shared = {.parent = self};
  CHECK(filch_channel_create(1 + roll_below(luck, 3), sizeof(uint32_t), &shared.to_run) == FILCH_OK);
  CHECK(filch_channel_create(1 + roll_below(luck, 3), sizeof(uint32_t), &shared.finished) == FILCH_OK);
  stage stages[1 + MOST_RECEIVERS];
  const uint32_t stage_count = 2 + roll_below(luck, MOST_RECEIVERS);
  const uint32_t sender = roll_below(luck, stage_count);
  shared.quota = one_in(luck, 2) ? UINT32_MAX : (self->child_count + stage_count - 2) / (stage_count - 1);
  for (uint32_t i = 0; i < stage_count; i++) {
    stages[i] = shared;
    stages[i].luck.state = roll(luck);
    CHECK(filch_fiber_start(place->pool, i == sender ? send_children : receive_children, &stages[i],
                            &stages[i].future) == FILCH_OK);
  }
  for (uint32_t left = self->child_count, number = 0; left > 0; left--) {
    CHECK(get_number(shared.finished, &number, luck) && self->children[number].was_run);
  }
  /* Closing only now leaves a lost wake-up nothing to hide behind. */
  CHECK(filch_channel_close(shared.to_run) == FILCH_OK);
  for (uint32_t i = 0; i < stage_count; i++) {
    CHECK(filch_future_wait(stages[i].future, NULL) == FILCH_OK);
    filch_future_release(stages[i].future);
  }
  CHECK(filch_channel_destroy(shared.to_run) == FILCH_OK && filch_channel_destroy(shared.finished) == FILCH_OK);
}
