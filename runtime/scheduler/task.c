#include "runtime/scheduler/task.h"

#include "deque/tsan.h"
#include "runtime/scheduler/observer.h"
#include "runtime/scheduler/search.h"
#include "runtime/scheduler/self.h"
#include "runtime/scheduler/sleep.h"
#include "runtime/scheduler/tuning.h"

void filch_run_early(filch_detail_record *record) {
  (void)atomic_load_explicit(&record->run, memory_order_relaxed)(record);
  if (filch_is_marked(record)) {
    atomic_store_explicit(&record->run, NULL, memory_order_relaxed);
  } else {
    record->end = FILCH_DETAIL_RAN_EARLY;
  }
}

static bool notify_if_needed(const filch_member *self, filch_deque_result result) {
  if (result.needs_notify) filch_notify(self->runtime, filch_own_scope(self));
  return result.succeeded;
}

/* Records the mode for thieves. An empty deque is sealed, so an outermost spawn always takes the slow path, and no
 * thief can have its entry yet. */
static void capture_float_mode(filch_scope *scope) {
  const filch_float_mode mode = filch_float_mode_get();
  if (atomic_load_explicit(&scope->float_mode, memory_order_relaxed) != mode) {
    atomic_store_explicit(&scope->float_mode, mode, memory_order_relaxed);
  }
}

void filch_finish_spawn(filch_member *self, filch_detail_record *record) {
  const bool was_working = filch_pause_work();
  /* Marking changes the record, which is safe only on a sealed deque. On an open one, a thief may have it already. */
  if (was_working && filch_deque_look(&self->deque).state == FILCH_DEQUE_SEALED) filch_observer.spawn(record);
  FILCH_TSAN_RELEASE(record);
  filch_self_refresh_mode(self);
  if (filch_deque_size(&self->deque) == 1) capture_float_mode(filch_own_scope(self));
  if (!notify_if_needed(self, filch_deque_finish_push(&self->deque))) filch_run_early(record);
  filch_resume_work(was_working);
}

static bool is_done(const void *record) {
  /* Pairs with the thief's report: acquires the result, and is the look that follows a declaration of sleep. */
  return atomic_load_explicit(&((const filch_detail_record *)record)->run, memory_order_seq_cst) == NULL;
}

static void wait_for_thief(filch_member *self, const filch_detail_record *record) {
  const filch_wait wait = {.subject = record,
                           .subject_depth = filch_scope_depth(filch_own_scope(self)),
                           .is_over = is_done,
                           .condition = record};
  const bool was_working = filch_pause_work();
  (void)filch_work_until(self, &wait);
  filch_resume_work(was_working);
  FILCH_TSAN_ACQUIRE(record);
}

bool filch_take_back(void *run) {
  filch_detail_record *const record = filch_record_of(run);
  filch_member *const self = filch_self.member;
  if (notify_if_needed(self, filch_deque_finish_pop(&self->deque))) return true;
  wait_for_thief(self, record);
  return false;
}

/* A sync that empties the deque leaves it sealed. The task's first spawn and sync would then be slow too, and so on all
 * the way down the recursion. So the task runs here, with the deque open, which is sealed again afterwards. */
bool filch_detail_finish_pop(void *run) {
  if (!filch_take_back(run)) return false;
  filch_member *const self = filch_self.member;
  if (self->deque.mode != FILCH_DEQUE_SPLIT || filch_deque_size(&self->deque) != 0) return true;
  if (filch_deque_open(&self->deque)) filch_notify(self->runtime, filch_own_scope(self));
  filch_run_early(filch_record_of(run));
  if (filch_self.member == self) filch_self_seal(self); /* Unless the task forked, and this is the child. */
  return false;
}

/* Syncs a record that is not the newest, by popping and running the newer ones. Returns whether it popped the record.
 * No older entry is ever popped: if the record was stolen, so were those, since thieves take the oldest first. */
static bool pop_down_to(const filch_detail_record *record) {
  filch_member *const self = filch_self.member;
  while (!is_done(record)) {
    void *newest = NULL;
    if (!notify_if_needed(self, filch_raw_deque_pop(&self->deque, &newest))) {
      wait_for_thief(self, record);
      return false;
    }
    if (newest == record) return true;
    filch_run_early(newest);
  }
  FILCH_TSAN_ACQUIRE(record);
  /* The oldest spawn that remains must be public, so that syncing it seals the deque. */
  if (filch_deque_replenish(&self->deque)) filch_notify(self->runtime, filch_own_scope(self));
  return false;
}

static void sync_marked(filch_detail_record *record) {
  const bool was_working = filch_observer.pause();
  if (pop_down_to(record)) filch_run_early(record);
  filch_observer.sync(record);
  filch_resume_work(was_working);
}

bool filch_detail_sync_out_of_turn(void *run) {
  filch_detail_record *const record = filch_record_of(run);
  /* Many stolen records usually lie in an array, which is synced in either direction, and each is a cache miss. */
  __builtin_prefetch((const void *)((uintptr_t)record - FILCH_RECORD_PREFETCH_BYTES));
  __builtin_prefetch((const void *)((uintptr_t)record + FILCH_RECORD_PREFETCH_BYTES));
  if (!filch_is_marked(record)) return pop_down_to(record);
  sync_marked(record);
  return false;
}
