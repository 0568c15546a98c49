#include "perf/simulator/machine/thread.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "perf/simulator/machine/address_space.h"
#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/random.h"
#include "perf/simulator/machine/settings.h"
#include "perf/simulator/machine/sleep.h"
#include "perf/simulator/machine/switch.h"
#include "perf/simulator/machine/thread_locals.h"
#include "perf/simulator/machine/timeline.h"

enum { DAEMON_STACK_SIZE = 1 << 20, GUARD_SIZE = 64 << 10 };

sim_thread sim_threads[SIM_MAX_THREADS];
uint32_t sim_thread_id_limit;
sim_thread *sim_self = sim_threads;

static void give_own_stack(sim_thread *thread, size_t size) {
  if (thread->own_stack_size < size) {
    if (thread->own_stack != NULL) sim_space_unmap(thread->own_stack - GUARD_SIZE, GUARD_SIZE + thread->own_stack_size);
    char *const guard = sim_space_map(GUARD_SIZE + size, PROT_READ | PROT_WRITE);
    if (guard == NULL) sim_fail(SIM_EXIT_UNSUPPORTED, "out of memory for a stack of %zu bytes", size);
    mprotect(guard, GUARD_SIZE, PROT_NONE);
    thread->own_stack = guard + GUARD_SIZE;
    thread->own_stack_size = size;
  }
  thread->stack = thread->own_stack;
  thread->stack_size = thread->own_stack_size;
}

/* The stagger spreads the stacks over the sets of the host's cache. */
static void *first_frame(const sim_thread *thread, void (*entry)(void)) {
  const uintptr_t top = ((uintptr_t)thread->stack + thread->stack_size) / 64 * 64;
  return sim_switch_prepare((void *)(top - (uintptr_t)thread->id * 5 % 64 * 64), entry);
}

static void run_thread(void) {
  if (sim_self->state == SIM_THREAD_LIVE) sim_core_acquire();
  sim_thread_end(sim_self->main(sim_self->argument));
}

static sim_thread *new_thread(sim_thread_state state) {
  uint32_t id = 0;
  while (id < SIM_MAX_THREADS && sim_threads[id].state != SIM_THREAD_UNUSED) id++;
  if (id == SIM_MAX_THREADS) return NULL;
  sim_thread *const thread = &sim_threads[id];
  if (id == sim_thread_id_limit) {
    sim_timeline_make_room(++sim_thread_id_limit);
    thread->thread_pointer = sim_locals_allocate();
  }
  *thread = (sim_thread){.id = (uint16_t)id,
                         .state = state,
                         .core = sim_self->core,
                         .allowed = sim_self->allowed,
                         .thread_pointer = thread->thread_pointer,
                         .own_stack = thread->own_stack,
                         .own_stack_size = thread->own_stack_size};
  sim_locals_reset(thread->thread_pointer);
  sim_switch_save_float_mode(thread);
  return thread;
}

void sim_thread_adopt_first(void) {
  sim_thread *const first = new_thread(SIM_THREAD_LIVE);
  for (uint32_t core = 0; core < sim_settings.cores; core++) sim_core_set_add(&first->allowed, core);
  sim_locals_use(first->thread_pointer);
  sim_core_acquire();
}

void sim_thread_change_stack(size_t size, void (*function)(void)) {
  give_own_stack(sim_self, size);
  void *abandoned = NULL;
  sim_switch_stacks(&abandoned, first_frame(sim_self, function));
  abort();
}

sim_thread *sim_thread_start(void *(*main)(void *argument), void *argument, void *stack, size_t stack_size) {
  sim_self->now += COST_THREAD_START;
  sim_catch_up();
  sim_thread *const thread = new_thread(SIM_THREAD_LIVE);
  if (thread == NULL) return NULL;
  thread->main = main;
  thread->argument = argument;
  thread->stack = stack;
  thread->stack_size = stack_size;
  if (stack == NULL) give_own_stack(thread, stack_size);
  thread->stack_pointer = first_frame(thread, run_thread);
  sim_timeline_schedule(thread, sim_self->now + sim_random_around(DELAY_DEEP_WAKE));
  return thread;
}

void sim_thread_start_daemon(void *(*main)(void *argument)) {
  sim_thread *const daemon = new_thread(SIM_THREAD_DAEMON);
  daemon->main = main;
  give_own_stack(daemon, DAEMON_STACK_SIZE);
  daemon->stack_pointer = first_frame(daemon, run_thread);
  sim_timeline_schedule(daemon, sim_self->now);
}

/* No other thread runs between the change of state and the last switch, so a joiner may free the stack at once. */
void sim_thread_end(void *result) {
  sim_thread *const self = sim_self;
  sim_catch_up();
  self->result = result;
  self->state = self->is_detached ? SIM_THREAD_UNUSED : SIM_THREAD_ENDED;
  sim_core_release();
  sim_wake_sleepers(self, SIM_MAX_THREADS);
  sim_timeline_wait_until(SIM_NEVER);
  abort();
}

sim_thread *sim_thread_find(uintptr_t thread_pointer) {
  for (sim_thread *thread = sim_threads; thread < sim_threads + sim_thread_id_limit; thread++) {
    if (thread->thread_pointer == thread_pointer && thread->state != SIM_THREAD_UNUSED) return thread;
  }
  sim_fail(SIM_EXIT_UNSUPPORTED, "the program used the handle of a thread that does not exist");
}
