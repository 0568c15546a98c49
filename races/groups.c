/* Groups and dependencies. A task runs at its spawn. It is put off if the spawner holds a lock that it might need, or
 * is itself deep inside other tasks, since a long chain of those would overflow the stack.
 *
 * Only the tasks that the creator's thread adds and runs are branches. Any other is a plain call on its thread. */
#include <fenv.h>
#include <filch/context.h>
#include <filch/group.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "races/access.h"
#include "races/history.h"
#include "races/order.h"

enum { MOST_NESTING = 32, ARGS_ALIGNMENT = 64 };

typedef struct task {
  struct task *next;
  struct group *group;
  fork_site site;
  filch_group_cleanup cleanup;
  void *args, *context;
  size_t size;
  const filch_access *accesses;
  size_t access_count;
  uint32_t spawner;  /* A timeline. */
  strand_set *after; /* For a branch that has been put off: what its spawner knew. */
} task;

/* It lies in the user's filch_group. */
typedef struct group {
  uint32_t creator; /* A timeline. */
  const branch *creating_branch;
  const struct group *outer;
  femode_t float_mode;
  _Atomic uint64_t outcome; /* A status above an error. */
  open_group *open;         /* Null until the creator's thread adds a task. */
  atomic_flag lock;
  task *put_off; /* Under the lock. */
} group;

_Static_assert(sizeof(group) <= sizeof(filch_group), "a group must fit");

static group *group_of(const filch_group *opaque) { return (group *)(uintptr_t)opaque; }

/* ---- The outcome ---- */

static void set_outcome(group *self, filch_status status, int error) {
  uint64_t none = 0;
  filch_race_release(&self->outcome);
  (void)atomic_compare_exchange_strong(&self->outcome, &none, (uint64_t)status << 32 | (uint32_t)error);
}

static bool is_cancelled(const group *self) {
  if (atomic_load(&self->outcome) == 0) return false;
  filch_race_acquire(&self->outcome);
  return true;
}

WRAP(void, filch_group_cancel, filch_group *opaque) { set_outcome(group_of(opaque), FILCH_CANCELLED, 0); }

WRAP(bool, filch_group_is_cancelled, const filch_group *opaque) { return is_cancelled(group_of(opaque)); }

WRAP(bool, filch_cancellation_requested, void) {
  const group *around = own_timeline()->enclosing_group;
  while (around != NULL && !is_cancelled(around)) around = around->outer;
  return around != NULL;
}

/* ---- Running a task ---- */

static void call(void *argument) {
  const task *const self = argument;
  if (!is_cancelled(self->group)) {
    int error = 0;
    FILCH_DETAIL_CHECK_CALL(error = ((filch_group_task)self->site.function)(self->args));
    if (error != 0) set_outcome(self->group, FILCH_FAILED, error);
  } else if (self->cleanup != NULL) {
    self->cleanup(self->args);
  }
}

static void call_inside_group(timeline *own, task *self) {
  group *const outer = own->enclosing_group;
  femode_t outer_mode;
  (void)fegetmode(&outer_mode);
  (void)fesetmode(&self->group->float_mode);
  own->enclosing_group = self->group;
  own->group_nesting++;
  forget(own->checker, self->args, self->size);
  if (self->context == filch_context_get()) {
    call(self);
  } else {
    filch_context_run(self->context, call, self);
  }
  forget(own->checker, self->args, self->size);
  deallocate(self->args);
  own->group_nesting--;
  own->enclosing_group = outer;
  (void)fesetmode(&outer_mode);
}

static dependency *dependency_of(open_group *open, const filch_access *access) {
  dependency *const found = table_find(&open->dependencies, (uintptr_t)access->address);
  return found != NULL ? found : filch_race_table_add(&open->dependencies, (uintptr_t)access->address, sizeof *found);
}

static void await_dependencies(const task *self, strand_set *known) {
  for (size_t i = 0; i < self->access_count; i++) {
    dependency *const history = dependency_of(self->group->open, &self->accesses[i]);
    set_join(known, &history->writer);
    if (self->accesses[i].mode != FILCH_WRITES) continue;
    set_join(known, &history->readers);
    set_clear(&history->readers);
  }
}

static void fulfil_dependencies(const task *self, const strand_set *known) {
  for (size_t i = 0; i < self->access_count; i++) {
    dependency *const history = dependency_of(self->group->open, &self->accesses[i]);
    if (self->accesses[i].mode == FILCH_WRITES) set_clear(&history->writer);
    set_join(self->accesses[i].mode == FILCH_WRITES ? &history->writer : &history->readers, known);
  }
}

/* A task's span takes in those of the tasks that it added. Tasks from one loop of spawns share a span, along with the
 * spawner's strands between them, if nothing can be parallel to those strands without being so to the tasks. */
static void add_span(const timeline *own, const group *self, span added, const branch *spawner) {
  span_list *const list = &self->open->tasks;
  for (; list->count > 0 && list->spans[list->count - 1].start > added.start; list->count--) {
  }
  span *const last = list->count > 0 ? &list->spans[list->count - 1] : NULL;
  const bool may_share =
      spawner == self->creating_branch || (own->enclosing_group == self && spawner->site->kind == FORK_GROUP_TASK);
  if (last != NULL && may_share && added.start - last->end <= 2 && last->site.caller == added.site.caller &&
      last->site.function == added.site.function) {
    last->end = added.end;
  } else {
    filch_race_add_span(list, added);
  }
}

static void run_as_branch(timeline *own, task *self) {
  checker *const owner = own->checker;
  branch child;
  filch_race_begin_branch(owner, &child, &self->site, self->after);
  await_dependencies(self, &child.known);
  call_inside_group(own, self);
  filch_race_end_branch(owner, &child);
  fulfil_dependencies(self, &child.known);
  set_join(&self->group->open->ended, &child.known);
  set_drop(&child.known);
  add_span(own, self->group, (span){.start = child.start, .end = current_strand(owner), .site = self->site},
           child.outer);
  start_strand(owner);
}

static void run(timeline *own, task *self) {
  if (self->spawner == own->id && self->spawner == self->group->creator) {
    run_as_branch(own, self);
    if (self->after != NULL) set_drop(self->after);
  } else {
    if (self->spawner != own->id) filch_race_acquire_foreign(own->checker);
    call_inside_group(own, self);
    filch_race_release(self->group);
  }
  deallocate(self->after);
}

/* ---- Tasks that are put off ---- */

static void lock(group *self) {
  while (atomic_flag_test_and_set(&self->lock)) sched_yield();
}

static void put_off(timeline *own, const task *added) {
  task *const copy = allocate(sizeof *copy);
  *copy = *added;
  group *const home = added->group;
  if (own->id == home->creator) {
    copy->after = allocate(sizeof *copy->after);
    set_copy(copy->after, &own->checker->branch->known);
  }
  if (own->checker != NULL) filch_race_publish(own->checker);
  lock(home);
  copy->next = home->put_off;
  home->put_off = copy;
  atomic_flag_clear(&home->lock);
}

static void run_put_off(timeline *own, group *self) {
  for (;;) {
    lock(self);
    task *const next = self->put_off;
    if (next != NULL) self->put_off = next->next;
    atomic_flag_clear(&self->lock);
    if (next == NULL) return;
    run(own, next);
    deallocate(next);
  }
}

/* ---- The public functions ---- */

static void spawn(task *added, const void *args) {
  timeline *const own = own_timeline();
  group *const home = added->group;
  const bool lacks_args = args == NULL && added->size > 0;
  if (added->site.function == 0 || lacks_args) set_outcome(home, FILCH_NULL_ARGUMENT, 0);
  if (lacks_args) return;
  if (added->size > 0) {
    check_range(args, added->size, added->site.caller, false, ACCESS_PLAIN);
    added->args = memcpy(must_have(__libc_memalign(ARGS_ALIGNMENT, added->size)), args, added->size);
  }
  added->context = filch_context_get();
  added->spawner = own->id;
  if (own->id == home->creator && home->open == NULL) {
    checker *const owner = filch_race_open(own);
    home->open = allocate_zeroed(1, sizeof *home->open);
    home->open->next = owner->groups;
    owner->groups = home->open;
    if (home->creating_branch == NULL) home->creating_branch = &owner->root;
  }
  if (added->site.kind == FORK_GROUP_TASK && (own->held_locks > 0 || own->group_nesting >= MOST_NESTING)) {
    put_off(own, added);
    return;
  }
  run(own, added);
}

static void spawn_plain(uintptr_t caller, filch_group *opaque, filch_group_task function, filch_group_cleanup cleanup,
                        const void *args, size_t size) {
  const fork_site origin = {FORK_GROUP_TASK, caller, (uintptr_t)function};
  spawn(&(task){.group = group_of(opaque), .site = origin, .cleanup = cleanup, .size = size}, args);
}

static void spawn_after(uintptr_t caller, filch_group *opaque, filch_group_task function, filch_group_cleanup cleanup,
                        const void *args, size_t size, const filch_access *accesses, size_t count) {
  group *const self = group_of(opaque);
  if (function == NULL || (args == NULL && size > 0) || (accesses == NULL && count > 0)) {
    set_outcome(self, FILCH_NULL_ARGUMENT, 0);
  }
  if (accesses == NULL) count = 0;
  /* The task may change the array, which the library would have read by then. */
  filch_access *const copy = allocate((count + 1) * sizeof *copy);
  for (size_t i = 0; i < count; i++) {
    copy[i] = accesses[i];
    if (copy[i].mode != FILCH_READS && copy[i].mode != FILCH_WRITES) set_outcome(self, FILCH_BAD_ACCESS, 0);
  }
  const fork_site origin = {FORK_DEPENDENT_TASK, caller, (uintptr_t)function};
  spawn(
      &(task){.group = self, .site = origin, .cleanup = cleanup, .size = size, .accesses = copy, .access_count = count},
      args);
  deallocate(copy);
}

WRAP(void, filch_group_spawn, filch_group *opaque, filch_group_task function, const void *args, size_t size) {
  spawn_plain(CALLER, opaque, function, NULL, args, size);
}

WRAP(void, filch_group_spawn_with_cleanup, filch_group *opaque, filch_group_task function, filch_group_cleanup cleanup,
     const void *args, size_t size) {
  spawn_plain(CALLER, opaque, function, cleanup, args, size);
}

WRAP(void, filch_group_spawn_after, filch_group *opaque, filch_group_task function, const void *args, size_t size,
     const filch_access *accesses, size_t count) {
  spawn_after(CALLER, opaque, function, NULL, args, size, accesses, count);
}

WRAP(void, filch_group_spawn_after_with_cleanup, filch_group *opaque, filch_group_task function,
     filch_group_cleanup cleanup, const void *args, size_t size, const filch_access *accesses, size_t count) {
  spawn_after(CALLER, opaque, function, cleanup, args, size, accesses, count);
}

#ifdef FILCH_CHECKED
WRAP(void *, filch_detail_check_spawn_after, const char *place, void *opaque) {
  const timeline *const own = own_timeline();
  const group *around = own->enclosing_group;
  while (around != NULL && around != opaque) around = around->outer;
  if (around == NULL && group_of(opaque)->creator == own->id) return opaque;
  fprintf(stderr, "filch: dependent spawn from another thread, or from one of the group's own tasks: %s\n", place);
  abort();
}
#endif

WRAP(void, filch_group_init, filch_group *opaque) {
  const timeline *const own = own_timeline();
  const branch *const creator = own->checker != NULL ? own->checker->branch : NULL;
  group *const self = group_of(opaque);
  *self = (group){.creator = own->id, .creating_branch = creator, .outer = own->enclosing_group};
  (void)fegetmode(&self->float_mode);
}

WRAP(filch_status, filch_group_wait, filch_group *opaque, int *error) {
  if (error != NULL) *error = 0;
  if (opaque == NULL) return FILCH_NULL_ARGUMENT;
  FILCH_DETAIL_IF_CHECKED(filch_detail_check_group_wait(opaque));
  timeline *const own = own_timeline();
  group *const self = group_of(opaque);
  const uint32_t nesting = own->group_nesting;
  own->group_nesting = 0;
  run_put_off(own, self);
  own->group_nesting = nesting;
  filch_race_acquire(self);
  (void)is_cancelled(self);
  if (self->open != NULL && own->id == self->creator) {
    filch_race_close_group(own->checker, self->open);
  } else if (self->open != NULL) {
    atomic_store_explicit(&self->open->is_abandoned, true, memory_order_release);
  }
  self->open = NULL;
  const uint64_t outcome = atomic_exchange(&self->outcome, 0);
  if (error != NULL) *error = (int)(uint32_t)outcome;
  return (filch_status)(outcome >> 32);
}
