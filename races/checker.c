#include "races/checker.h"

#include <pthread.h>

#include "races/order.h"
#include "races/process.h"
#include "races/workers.h"

/* ---- Spare checkers. They keep their shadow, in which all accesses are older than their next origin. ---- */

static checker *spares;
static atomic_flag spares_lock = ATOMIC_FLAG_INIT;

static void lock_spares(void) {
  while (atomic_flag_test_and_set_explicit(&spares_lock, memory_order_acquire)) sched_yield();
}

static void unlock_spares(void) { atomic_flag_clear_explicit(&spares_lock, memory_order_release); }

__attribute__((constructor)) static void keep_spares_across_fork(void) {
  (void)pthread_atfork(lock_spares, unlock_spares, unlock_spares);
}

static checker *take_spare(void) {
  lock_spares();
  checker *const spare = spares;
  if (spare != NULL) spares = spare->next_spare;
  unlock_spares();
  return spare != NULL ? spare : allocate_zeroed(1, sizeof *spare);
}

/* ---- Parallel work ---- */

checker *filch_race_open(timeline *owner) {
  if (owner->checker == NULL) {
    static const fork_site no_fork;
    filch_race_require_proper_build();
    checker *const self = take_spare();
    self->timeline = owner;
    self->origin = ++self->time;
    self->root = (branch){.site = &no_fork, .worker = 0};
    self->branch = &self->root;
    set_add(&self->root.known, 0);
    self->lowest_stack_use = (uintptr_t)__builtin_frame_address(0);
    filch_race_reset_order(self);
    filch_race_reset_workers(self);
    owner->checker = self;
    set_hidden_depth(owner, owner->hidden_depth);
  }
  owner->checker->open_count++;
  return owner->checker;
}

void filch_race_close(checker *self) {
  if (--self->open_count > 0) return;
  self->timeline->checker = self->timeline->watching = NULL;
  set_drop(&self->root.known);
  lock_spares();
  self->next_spare = spares;
  spares = self;
  unlock_spares();
}

/* ---- Branches ---- */

/* On another thread, a branch would have had another stack. */
static void forget_stack_below(checker *self, const branch *child) {
  const uintptr_t top = (uintptr_t)child;
  if (self->lowest_stack_use < top)
    filch_race_forget(&self->shadow, self->lowest_stack_use, top - self->lowest_stack_use);
  self->lowest_stack_use = top;
}

void filch_race_begin_branch(checker *self, branch *child, const fork_site *origin, const strand_set *after) {
  branch *const outer = self->branch;
  if (after == NULL) set_advance(&outer->known, current_strand(self) + 1); /* Once, for all its children. */
  set_copy(&child->known, after != NULL ? after : &outer->known);
  child->outer = outer;
  child->site = origin;
  child->loop = NULL;
  child->held_workers = 0;
  child->worker = NO_WORKER;
  child->uses_thread_memory = outer->uses_thread_memory && outer != &self->root;
  if (after != NULL) filch_race_release_workers_of_outer_branches(self);
  self->branch = child;
  start_strand(self);
  child->start = child->unit_start = child->peers_start = current_strand(self);
  child->after_fork = after != NULL ? filch_race_set_last(after) + 1 : child->start;
  forget_stack_below(self, child);
}

void filch_race_end_branch(checker *self, branch *child) {
  if (child->held_workers != 0) filch_race_release_workers(self, child);
  forget_stack_below(self, child);
  self->branch = child->outer;
}
