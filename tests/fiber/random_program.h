/* Seeded random programs of jobs, fibers, channels, futures and spawns, which a pool has promised to finish.
 *
 * A program is made by playing it: each step is given to an actor that could take it at once. Every channel has one
 * sender and one receiver, and only a parent waits for a child. So the order of steps does not matter, and the program
 * would finish with a thread for each actor. Either fewer plain jobs than workers ever wait, or all waits are for
 * children.
 *
 * While it runs, each actor checks that nobody else has its worker index, and that its thread stays the same. In nested
 * programs an actor may also hold a lock and scratch memory across a group's wait, or a submit that may run the job.
 * Only its descendants may then run on its thread, or with its worker index.
 *
 * In some nested programs all actors are fibers, and wait for their children in spawned tasks. Their syncs may need
 * each other's threads, and then rightly run strangers. So those programs do not check who runs beside a lock. */
#ifndef FILCH_TESTS_FIBER_RANDOM_PROGRAM_H
#define FILCH_TESTS_FIBER_RANDOM_PROGRAM_H

#include <pthread.h>
#include <stdatomic.h>

#include "tests/fiber/fixture.h"
#include "tests/stress/dice.h"
#include "tests/support/fib.h"

enum { MOST_ACTORS = 14, MOST_STEPS = 24, MOST_LINKS = 8, MOST_PLACES = 5, PLAYED_STEPS = 160 };

typedef enum step_kind { START, AWAIT_CHILD, PUT, GET, BORROW_TOKEN, YIELD, NAP, SPAWN, LOOP, HOLD } step_kind;

typedef struct program_step {
  step_kind kind;
  unsigned target; /* A child or a link. */
} program_step;

typedef struct program_actor {
  struct random_program *program;
  bool is_fiber, may_wait, has_ended, is_awaited;
  unsigned parent, step_count;
  unsigned first_awaitable; /* A group's task waits only for the children that it has started. */
  program_step steps[MOST_STEPS];
  filch_future *future;
  size_t place;
  bool has_run;
} program_actor;

typedef struct program_link {
  unsigned sender, receiver, capacity, held;
  int sent, received;
  filch_channel *channel;
} program_link;

typedef struct random_program {
  dice random;
  unsigned workers, waiting_jobs, actor_count, link_count;
  bool is_nested, is_caller_run, waits_in_tasks;
  program_actor actors[MOST_ACTORS]; /* The first is the main thread. */
  program_link links[MOST_LINKS];
  filch_pool *pool;
  filch_channel *tokens; /* Shared by all. Whoever takes a token puts it back. */
  pthread_t main_thread;
  _Atomic bool is_place_taken[MOST_PLACES];
  _Atomic(const program_actor *) scratch_owners[MOST_PLACES];
} random_program;

/* ---- Making a program ---- */

static inline unsigned draw_below(random_program *program, unsigned bound) {
  return roll_below(&program->random, bound);
}

static inline unsigned add_actor(random_program *program, unsigned parent) {
  program_actor *const child = &program->actors[program->actor_count];
  *child = (program_actor){.program = program, .parent = parent, .is_fiber = draw_below(program, 2) == 0};
  child->is_fiber |= program->waits_in_tasks;
  child->may_wait = child->is_fiber || program->is_nested || program->waiting_jobs + 1 < program->workers;
  program->waiting_jobs += child->may_wait && !child->is_fiber;
  return program->actor_count++;
}

static inline bool play_transfer(random_program *program, unsigned self, program_step *step) {
  step->target = draw_below(program, MOST_LINKS);
  if (step->target >= program->link_count) {
    const unsigned receiver = draw_below(program, program->actor_count);
    if (step->kind == GET || receiver == self || !program->actors[receiver].may_wait) return false;
    step->target = program->link_count++;
    program->links[step->target] =
        (program_link){.sender = self, .receiver = receiver, .capacity = 1 + draw_below(program, 2)};
  }
  for (unsigned i = 0; i < program->link_count; i++, step->target = (step->target + 1) % program->link_count) {
    program_link *const link = &program->links[step->target];
    if (step->kind == PUT ? link->sender != self || link->held == link->capacity
                          : link->receiver != self || link->held == 0)
      continue;
    link->held = step->kind == PUT ? link->held + 1 : link->held - 1;
    return true;
  }
  return false;
}

/* False if the actor could not take such a step now. */
static inline bool play_step(random_program *program, unsigned self, program_step *step) {
  program_actor *const actor = &program->actors[self];
  if (step->kind == HOLD) {
    if (self == 0 || !program->is_nested) return false;
    actor->first_awaitable = program->actor_count;
    return true;
  }
  if (step->kind == START) {
    if (program->actor_count == MOST_ACTORS) return false;
    step->target = add_actor(program, self);
    return true;
  }
  if (step->kind == SPAWN || step->kind == LOOP) return self != 0;
  if (!actor->may_wait) return false;
  if (step->kind == YIELD || step->kind == NAP) return true;
  if (step->kind == BORROW_TOKEN) return !program->is_nested;
  if (step->kind != AWAIT_CHILD) return !program->is_nested && play_transfer(program, self, step);
  for (step->target = actor->first_awaitable; step->target < program->actor_count; step->target++) {
    program_actor *const child = &program->actors[step->target];
    if (child->parent == self && child != actor && child->has_ended && !child->is_awaited)
      return child->is_awaited = true;
  }
  return false;
}

static inline void play(random_program *program) {
  static const step_kind kinds[] = {START, START, AWAIT_CHILD,  AWAIT_CHILD, PUT, PUT,   PUT,  GET, GET,
                                    GET,   GET,   BORROW_TOKEN, YIELD,       NAP, SPAWN, LOOP, HOLD};
  program->actors[program->actor_count++] = (program_actor){.program = program, .may_wait = true};
  for (unsigned i = 0; i < PLAYED_STEPS; i++) {
    const unsigned self = draw_below(program, program->actor_count);
    program_actor *const actor = &program->actors[self];
    if (actor->has_ended) continue;
    program_step step = {.kind = kinds[draw_below(program, sizeof kinds / sizeof *kinds)]};
    if (play_step(program, self, &step)) actor->steps[actor->step_count++] = step;
    actor->has_ended = actor->step_count == MOST_STEPS || (self != 0 && draw_below(program, 12) == 0);
  }
  for (unsigned i = 1; program->is_nested && i < program->actor_count; i++) {
    program_actor *const parent = &program->actors[program->actors[i].parent];
    if (program->actors[i].is_awaited || i < parent->first_awaitable || parent->step_count == MOST_STEPS) continue;
    parent->steps[parent->step_count++] = (program_step){AWAIT_CHILD, i};
  }
}

/* ---- Running it ---- */

/* The compiler may assume that pthread_self() never changes. */
static pthread_t (*const volatile thread_of_caller)(void) = pthread_self;

/* Whoever holds the lock that all code on this thread would take. */
static _Thread_local const program_actor *lock_owner;

static inline bool is_owner_or_descendant(const program_actor *actor, const program_actor *owner) {
  while (owner != NULL && actor > owner) actor = &actor->program->actors[actor->parent];
  return owner == NULL || actor == owner;
}

static inline bool has_place(const program_actor *self) {
  return !pthread_equal(thread_of_caller(), self->program->main_thread);
}

static inline void take_place(program_actor *self) {
  if (!has_place(self)) return;
  self->place = filch_worker_index();
  CHECK(self->place < self->program->workers && filch_slot() == self->place);
  CHECK(!atomic_exchange(&self->program->is_place_taken[self->place], true));
  if (self->program->waits_in_tasks) return;
  CHECK(is_owner_or_descendant(self, lock_owner));
  CHECK(is_owner_or_descendant(self, self->program->scratch_owners[self->place]));
}

static inline void leave_place(const program_actor *self) {
  if (!has_place(self)) return;
  CHECK(filch_worker_index() == self->place);
  CHECK(atomic_exchange(&self->program->is_place_taken[self->place], false));
}

typedef struct held_lock {
  size_t place;
  const program_actor *outer_lock_owner, *outer_scratch_owner;
} held_lock;

static inline held_lock take_lock(const program_actor *self) {
  const size_t place = filch_worker_index();
  const held_lock held = {place, lock_owner, atomic_exchange(&self->program->scratch_owners[place], self)};
  lock_owner = self;
  return held;
}

static inline void release_lock(const program_actor *self, held_lock held) {
  CHECK(filch_worker_index() == held.place && lock_owner == self);
  CHECK(atomic_exchange(&self->program->scratch_owners[held.place], held.outer_scratch_owner) == self);
  lock_owner = held.outer_lock_owner;
}

static inline void count_items(size_t begin, size_t end, void *total) {
  atomic_fetch_add((_Atomic size_t *)total, end - begin);
}

static int run_actor(void *actor);

static inline void await_child(void *argument) {
  const program_actor *const child = argument;
  CHECK(filch_future_wait(child->future, NULL) == FILCH_OK && child->has_run);
}

static inline void nap_briefly(void *unused) { CHECK(filch_fiber_sleep(INT64_C(30000)) == FILCH_OK && unused == NULL); }

static inline void nap_or_await_child(size_t begin, size_t end, void *child) {
  for (size_t i = begin; i < end; i++) (i % 2 == 0 ? nap_briefly : await_child)(i % 2 == 0 ? NULL : child);
}

static inline void await_child_in_task(program_actor *child, bool is_in_loop) {
  if (is_in_loop) {
    filch_parallel_for(0, 4, 1, nap_or_await_child, child);
  } else {
    filch_join(nap_briefly, NULL, await_child, child);
  }
}

static inline void take_step(const program_actor *self, program_step step) {
  random_program *const program = self->program;
  const bool waits_in_task = program->waits_in_tasks && self != program->actors;
  program_actor *const child = &program->actors[step.target];
  program_link *const link = &program->links[step.target % MOST_LINKS];
  int item = 0;
  _Atomic size_t total = 0;
  if (step.kind == START) child->future = (child->is_fiber ? start : submit)(program->pool, run_actor, child);
  if (step.kind == AWAIT_CHILD && waits_in_task) await_child_in_task(child, step.target % 2 == 0);
  if (step.kind == AWAIT_CHILD && !waits_in_task) await_child(child);
  if (step.kind == PUT) OK(filch_channel_put(link->channel, &(int){link->sent++}, FOREVER));
  if (step.kind == GET) CHECK(filch_channel_get(link->channel, &item, FOREVER) == FILCH_OK && item == link->received++);
  if (step.kind == BORROW_TOKEN) CHECK(get_one(program->tokens) == 0 && filch_fiber_yield() == FILCH_OK);
  if (step.kind == BORROW_TOKEN) CHECK(put_one(program->tokens) == 0);
  if (step.kind == YIELD) OK(filch_fiber_yield());
  if (step.kind == NAP) nap_briefly(NULL);
  if (step.kind == LOOP) filch_parallel_for(0, 6, 1, count_items, (void *)&total);
  CHECK(total == (step.kind == LOOP ? 6 : 0));
}

static inline void take_steps(program_actor *self, unsigned first);

typedef struct later_steps {
  program_actor *actor;
  unsigned first;
} later_steps;

static inline int take_steps_as_task(void *args) {
  const later_steps *const later = args;
  take_place(later->actor);
  const held_lock held = take_lock(later->actor); /* The task may have been stolen. */
  take_steps(later->actor, later->first);
  release_lock(later->actor, held);
  leave_place(later->actor);
  return 0;
}

/* A fiber may nap before its wait, so that the task is stolen while the fiber's thread is free. */
static inline void take_steps_in_group(program_actor *self, unsigned first) {
  const bool naps = self->is_fiber && first % 2 == 0;
  held_lock held = naps ? (held_lock){0} : take_lock(self);
  leave_place(self);
  filch_group group;
  filch_group_init(&group);
  filch_group_spawn(&group, take_steps_as_task, &(later_steps){self, first}, sizeof(later_steps));
  if (naps) nap_briefly(NULL);
  if (naps) held = take_lock(self);
  OK(filch_group_wait(&group, NULL));
  take_place(self);
  release_lock(self, held);
}

/* A spawn stays outstanding during all the later steps. A plain job keeps its place except while it waits for a child.
 */
static inline void take_steps(program_actor *self, unsigned first) {
  const pthread_t thread = thread_of_caller();
  for (unsigned i = first; i < self->step_count; i++) {
    const program_step step = self->steps[i];
    if (step.kind == SPAWN) {
      filch_task(fib) task;
      filch_spawn(fib, &task, 6);
      take_steps(self, i + 1);
      CHECK(filch_sync(fib, &task) == 8);
      return;
    }
    if (step.kind == HOLD && has_place(self)) {
      take_steps_in_group(self, i + 1);
      return;
    }
    const bool may_run_job = step.kind == START && self->program->is_caller_run;
    const bool keeps_place = step.kind == LOOP || (!self->is_fiber && step.kind != AWAIT_CHILD && !may_run_job);
    const bool holds_lock = may_run_job && self->is_fiber && has_place(self);
    const held_lock held = holds_lock ? take_lock(self) : (held_lock){0};
    if (!keeps_place) leave_place(self);
    take_step(self, step);
    if (holds_lock) release_lock(self, held);
    if (!keeps_place) take_place(self);
    CHECK(pthread_equal(thread, thread_of_caller()));
  }
}

static int run_actor(void *actor) {
  program_actor *const self = actor;
  take_place(self);
  take_steps(self, 0);
  leave_place(self);
  self->has_run = true;
  return 0;
}

static inline void run_random_program(uint64_t seed) {
  random_program *const program = allocate(1, sizeof *program);
  program->random.state = mix(seed, 0);
  program->workers = 1 + draw_below(program, MOST_PLACES);
  program->waits_in_tasks = seed % 5 == 4;
  program->is_nested = draw_below(program, 3) == 0 || program->waits_in_tasks;
  program->is_caller_run = program->is_nested && draw_below(program, 2) == 0;
  program->main_thread = thread_of_caller();
  play(program);
  filch_pool_config config = {.workers = program->workers, .max_workers = program->workers, .stack_size = 1 << 20};
  if (draw_below(program, 3) == 0) config.workers = 1;
  config.idle_ns = 1 + draw_below(program, 100000);
  config.lazy_start = draw_below(program, 4) == 0;
  config.fenced = draw_below(program, 4) == 0;
  config.queue_capacity = draw_below(program, 2) == 0 ? 2 : 0;
  if (program->is_caller_run) {
    config.when_full = FILCH_FULL_CALLER_RUNS;
    config.queue_capacity = 1;
  }
  OK(filch_pool_create(&config, &program->pool));
  program->tokens = channel_of(2);
  for (unsigned i = draw_below(program, 2); i < 2; i++) CHECK(put_one(program->tokens) == 0);
  for (unsigned i = 0; i < program->link_count; i++) program->links[i].channel = channel_of(program->links[i].capacity);

  (void)run_actor(program->actors);
  OK(filch_pool_wait(program->pool));
  OK(filch_pool_destroy(program->pool));
  for (unsigned i = 1; i < program->actor_count; i++) {
    CHECK(program->actors[i].has_run && finish(program->actors[i].future) == 0);
  }
  for (unsigned i = 0; i < program->link_count; i++) {
    CHECK(program->links[i].sent - program->links[i].received == (int)program->links[i].held);
    OK(filch_channel_destroy(program->links[i].channel));
  }
  OK(filch_channel_destroy(program->tokens));
  free(program);
}

#endif
