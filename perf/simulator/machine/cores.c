#include "perf/simulator/machine/cores.h"

#include "perf/simulator/machine/settings.h"

typedef struct sim_core {
  sim_thread *runner;
  sim_time runs_since;
  sim_time held_until; /* Nobody may take the core before this. */
  sim_thread *queue;   /* Only the first is on the timeline. */
  uint32_t queue_length;
} sim_core;

static sim_core cores[SIM_MAX_CORES + 1];
static uint32_t queued_threads;
static sim_time past_busy_time;

static uint32_t core_count(void) { return sim_settings.cores + 1; }
static uint32_t number_of(const sim_core *core) { return (uint32_t)(core - cores); }

static void enqueue(sim_core *core, sim_thread *thread) {
  sim_thread **link = &core->queue;
  while (*link != NULL) link = &(*link)->next_for_core;
  *link = thread;
  thread->next_for_core = NULL;
  thread->awaited_core = core;
  core->queue_length++;
  queued_threads++;
}

static void dequeue(sim_thread *thread) {
  sim_core *const core = thread->awaited_core;
  sim_thread **link = &core->queue;
  while (*link != thread) link = &(*link)->next_for_core;
  *link = thread->next_for_core;
  thread->awaited_core = NULL;
  core->queue_length--;
  queued_threads--;
  if (link == &core->queue && *link != NULL) sim_timeline_schedule(*link, sim_self->now); /* To set its own timer. */
}

static void occupy(sim_core *core, sim_thread *thread) {
  core->runner = thread;
  core->runs_since = sim_self->now;
  core->held_until = sim_self->now + TIME_SLICE;
  thread->core = number_of(core);
  thread->has_core = true;
}

static void vacate(sim_core *core) {
  const sim_time held = sim_later(sim_self->now - core->runs_since, 0);
  past_busy_time += held;
  core->runner->cpu_time += held;
  core->runner->has_core = false;
  core->runner = NULL;
  core->held_until = 0;
}

/* The runner's clock is ahead, by work that it has been charged for and now has yet to do. */
static void preempt(sim_core *core) {
  sim_thread *const runner = core->runner;
  if (runner == NULL) return;
  vacate(core);
  if (runner == sim_self) return;
  runner->owed += sim_later(sim_timeline_due(runner) - sim_self->now, 0);
  sim_timeline_schedule(runner, sim_self->now);
}

/* The first in the core's own queue, or else any queued thread that may move here. */
static sim_thread *find_successor(const sim_core *core) {
  for (uint32_t i = 0; queued_threads > 0 && i < core_count(); i++) {
    sim_thread *thread = cores[(number_of(core) + i) % core_count()].queue;
    while (thread != NULL && !sim_core_set_has(&thread->allowed, number_of(core))) thread = thread->next_for_core;
    if (thread != NULL) return thread;
  }
  return NULL;
}

static void pass_on(sim_core *core) {
  sim_thread *const successor = find_successor(core);
  if (successor == NULL) return;
  dequeue(successor);
  occupy(core, successor);
  sim_timeline_schedule(successor, sim_self->now + COST_THREAD_SWITCH);
}

static uint32_t load_of(const sim_core *core) {
  return core->queue_length + (core->runner != NULL || sim_self->now < core->held_until);
}

static sim_core *choose_core(const sim_thread *thread) {
  sim_core *best = NULL;
  for (uint32_t i = 0; i < core_count() && (best == NULL || load_of(best) > 0); i++) {
    const uint32_t number = (thread->core + i) % core_count();
    if (!sim_core_set_has(&thread->allowed, number)) continue;
    if (best == NULL || load_of(&cores[number]) < load_of(best)) best = &cores[number];
  }
  return best;
}

void sim_core_acquire(void) {
  sim_thread *const self = sim_self;
  while (!self->has_core) {
    if (self->awaited_core == NULL) enqueue(choose_core(self), self);
    sim_core *const core = self->awaited_core;
    if (core->queue != self || self->now < core->held_until) {
      sim_timeline_wait_until(core->queue == self ? core->held_until : SIM_NEVER);
      continue;
    }
    if (core->runner != NULL) self->owed += COST_THREAD_SWITCH;
    dequeue(self);
    preempt(core);
    occupy(core, self);
  }
  self->now += self->owed;
  self->owed = 0;
}

void sim_core_acquire_after_sleep(void) {
  sim_core *const core = choose_core(sim_self);
  if (core->runner != NULL && core->queue == NULL) core->held_until = sim_self->now;
  sim_core_acquire();
}

void sim_core_release(void) {
  sim_core *const core = &cores[sim_self->core];
  vacate(core);
  pass_on(core);
}

void sim_let_others_run(void) {
  sim_thread *const self = sim_self;
  sim_timeline_wait_until(self->now);
  if (!self->has_core || self->owed != 0) sim_core_acquire();
}

void sim_core_yield(void) {
  if (cores[sim_self->core].queue == NULL) return;
  sim_core_release();
  sim_core_acquire();
}

void sim_cores_allow(sim_thread *thread, const sim_core_set *allowed) {
  thread->allowed = *allowed;
  if (thread->awaited_core != NULL) {
    dequeue(thread);
    sim_timeline_schedule(thread, sim_self->now);
  } else if (thread->has_core && !sim_core_set_has(allowed, thread->core)) {
    sim_core *const core = &cores[thread->core];
    preempt(core);
    pass_on(core);
    sim_core_acquire();
  }
}

void sim_core_take_away(uint32_t number, sim_time duration) {
  preempt(&cores[number]);
  cores[number].held_until = sim_self->now + duration;
}

uint32_t sim_cores_interrupt(sim_time cost) {
  uint32_t count = 0;
  for (const sim_core *core = cores; core < cores + core_count(); core++) {
    if (core->runner == NULL || core->runner == sim_self) continue;
    core->runner->owed += cost;
    count++;
  }
  return count;
}

sim_time sim_cores_busy_time(void) {
  sim_time total = past_busy_time;
  for (const sim_core *core = cores; core < cores + core_count(); core++) {
    if (core->runner != NULL) total += sim_self->now - core->runs_since;
  }
  return total;
}

sim_time sim_core_time_of(const sim_thread *thread) {
  return thread->cpu_time + (thread->has_core ? sim_self->now - cores[thread->core].runs_since : 0);
}
