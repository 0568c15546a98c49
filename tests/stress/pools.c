/* Jobs of a pool, which may be refused, discarded or cancelled, and are waited for in each way that there is. */
#include <semaphore.h>

#include "tests/stress/jitter.h"
#include "tests/stress/node.h"

typedef enum manner { BY_FUTURES, BY_MAP, BY_TIMED_WAITS, BY_CALLBACKS, BY_POOL_WAIT, MANNERS } manner;

typedef struct job {
  node *child;
  visit *pool_visit;
  filch_future *future;
  sem_t *completions;
} job;

static int error_of(const node *child) { return child->seed % 5 == 0 ? 7 : 0; }

/* A job that its submitter or waiter runs stays in that thread's runtime. */
static int run_job(void *argument) {
  const job *const self = argument;
  if (!is_inside_a_node()) self->child->setting.visit = self->pool_visit;
  (void)run_node(self->child);
  return error_of(self->child);
}

static void skip_job(void *argument) { skip_node(((job *)argument)->child); }

static void check_outcome(const node *child, filch_status outcome, int error) {
  if (outcome == FILCH_DISCARDED || outcome == FILCH_CANCELLED) {
    CHECK(child->was_skipped && error == 0);
  } else {
    CHECK(child->was_run && error == error_of(child) && outcome == (error != 0 ? FILCH_FAILED : FILCH_OK));
  }
}

static void note_completion(filch_status outcome, int error, void *context) {
  const job *const self = context;
  check_outcome(self->child, outcome, error);
  sem_post(self->completions);
}

static void submit(job *self, manner way, dice *luck) {
  filch_job_options options = {.clean_up = skip_job, .priority = (filch_priority)((int32_t)roll_below(luck, 3) - 1)};
  options.never_wait = one_in(luck, 12);
  if (one_in(luck, 12)) options.deadline = filch_deadline_after(roll_below(luck, 200000));
  const filch_status status = filch_pool_submit_with(self->pool_visit->venue->pool, run_job, self, &options,
                                                     way != BY_POOL_WAIT ? &self->future : NULL);
  if (status == FILCH_OK) return;
  CHECK((status == FILCH_REJECTED || status == FILCH_TIMED_OUT) && self->future == NULL);
  skip_node(self->child);
}

static void await_future(job *self, manner way, dice *luck) {
  if (one_in(luck, 8)) CHECK(filch_future_cancel(self->future) == FILCH_TOO_LATE || self->child->was_skipped);
  if (way == BY_CALLBACKS) {
    CHECK(filch_future_on_completion(self->future, note_completion, self) == FILCH_OK);
  } else {
    int error = -1;
    filch_status outcome = way == BY_FUTURES ? filch_future_wait(self->future, &error) : FILCH_TIMED_OUT;
    while (outcome == FILCH_TIMED_OUT) {
      outcome = filch_future_wait_until(self->future, filch_deadline_after(roll_below(luck, 2000000)), &error);
    }
    check_outcome(self->child, outcome, error);
  }
  filch_future_release(self->future);
}

static void submit_and_wait(node *parent, job *jobs, manner way, dice *luck) {
  sem_t completions;
  sem_init(&completions, 0, 0);
  for (uint32_t i = 0; i < parent->child_count; i++) {
    jobs[i].child = brief_child(parent, i);
    jobs[i].completions = &completions;
    submit(&jobs[i], way, luck);
    if (one_in(luck, parent->child_count)) dawdle(luck);
  }
  if (way == BY_POOL_WAIT) CHECK(filch_pool_wait(jobs->pool_visit->venue->pool) == FILCH_OK);
  uint32_t callbacks = 0;
  for (uint32_t i = 0; i < parent->child_count; i++) {
    if (jobs[i].future == NULL) continue;
    await_future(&jobs[i], way, luck);
    callbacks += way == BY_CALLBACKS;
  }
  while (callbacks > 0) callbacks -= sem_wait(&completions) == 0;
  sem_destroy(&completions);
}

/* A map has no clean-up, and another submitter may have its items discarded. */
static int receive_item(size_t index, filch_status outcome, int error, void *context) {
  node *const child = ((job *)context)[index].child;
  if (outcome == FILCH_DISCARDED) skip_node(child);
  check_outcome(child, outcome, error);
  return 0;
}

void run_as_jobs(node *self, dice *luck) {
  const setting *const own = &self->setting;
  const bool has_later_pool = own->first_pool < own->world->pool_count;
  const bool uses_own_pool = own->visit->venue->pool != NULL && (!has_later_pool || one_in(luck, 2));
  if (own->is_under_fiber || (!uses_own_pool && !has_later_pool)) {
    run_as_tasks(self, luck);
    return;
  }
  CHECK(self->child_count > 0);
  job *const jobs = allocate(self->child_count, sizeof *jobs);
  for (uint32_t i = 0; i < self->child_count; i++) {
    jobs[i].child = &self->children[i];
    jobs[i].pool_visit = uses_own_pool ? own->visit : &own->world->pool_visits[own->first_pool];
    self->children[i].setting.first_pool += !uses_own_pool;
  }
  /* Only the first two manners run a job that has no thread. */
  const manner way = (manner)roll_below(luck, uses_own_pool ? BY_MAP + 1 : MANNERS);
  if (way == BY_MAP) {
    (void)filch_pool_map(jobs->pool_visit->venue->pool, run_job, jobs, self->child_count, sizeof *jobs, receive_item,
                         jobs);
  } else {
    submit_and_wait(self, jobs, way, luck);
  }
  free(jobs);
}
