/* How a pipeline's items move, as the tasks of one group.
 *
 * A thread calls the source, carries the new item through the stages, and returns to the source. It never blocks on
 * another thread. An item that reaches a serial stage before its turn is parked there, and the thread that ends the
 * previous item's turn takes it over. A thread that finds the source busy ends its task.
 *
 * The group has two kinds of task. A queued item is one that its thread left, to stay in a serial stage with the next
 * item. An invitation brings another thread to the source.
 *
 * The invariant: while the source may be called, an invitation is queued, or a thread is on its way there with no user
 * code to run first. The source may block, so it is not called while any item is queued.
 *
 * After an error, later items skip the stages' functions but still take their turns, so ordering has no special case.
 */
#include "runtime/groups/pipeline_flow.h"

#include "deque/assertion.h"
#include "deque/race_point.h"
#include "runtime/platform/clock.h"

static char turn_marker;
#define TURN ((void *)&turn_marker)

/* ---- Calling the user's code ---- */

/* A call follows the previous call for its buffer. If it is serial, it also follows the previous call of its function,
 * for which `serial_path` stands. These two tell that order to a profile and to ThreadSanitizer. */
static inline void begin_call(const filch_pipeline *self, const filch_ticket *item, const filch_path *serial_path,
                              filch_frame *frame) {
  FILCH_TSAN_ACQUIRE(item);
  if (serial_path != NULL) FILCH_TSAN_ACQUIRE(serial_path);
  if (FILCH_DETAIL_LIKELY(!self->is_profiled)) return;
  const filch_path start = serial_path != NULL && serial_path->ns > item->path.ns ? *serial_path : item->path;
  filch_frame_begin(frame, (filch_path){.ns = start.ns, .spawns = start.spawns + 1});
}

static inline void end_call(filch_pipeline *self, filch_ticket *item, filch_path *serial_path, filch_frame *frame,
                            uintptr_t function) {
  FILCH_TSAN_RELEASE(item);
  if (serial_path != NULL) FILCH_TSAN_RELEASE(serial_path);
  FILCH_TSAN_RELEASE(&self->join_point);
  if (FILCH_DETAIL_LIKELY(!self->is_profiled)) return;
  const filch_branch branch = filch_frame_end(frame, (filch_site_key){.kind = FILCH_SITE_GROUP, .function = function});
  filch_join_point_add(&self->join_point, branch);
  item->path = branch.end;
  if (serial_path != NULL) *serial_path = branch.end;
}

static void fail(filch_pipeline *self, uint64_t number, int error) {
  filch_spinlock_acquire(&self->lock);
  self->is_source_stopped = true;
  if (number < atomic_load_explicit(&self->failed_number, memory_order_relaxed)) {
    atomic_store_explicit(&self->failed_number, number, memory_order_relaxed);
    self->error = error;
  }
  filch_spinlock_release(&self->lock);
}

/* Returns whether the source made an item. */
static bool call_source(filch_pipeline *self, filch_ticket *item) {
  filch_frame frame;
  bool is_end = false;
  int error = 0;
  begin_call(self, item, &self->source_path, &frame);
  FILCH_DETAIL_CHECK_CALL(error = self->source(item->buffer, &is_end, self->context));
  end_call(self, item, &self->source_path, &frame, (uintptr_t)self->source);
  if (error != 0) fail(self, item->number, error);
  return error == 0 && !is_end;
}

static void call_stage(filch_pipeline *self, filch_ticket *item, bool takes_turns) {
  if (item->number > atomic_load_explicit(&self->failed_number, memory_order_relaxed)) item->is_abandoned = true;
  if (item->is_abandoned) return;
  const filch_stage *const stage = &self->stages[item->stage];
  filch_path *const serial_path = takes_turns ? &self->stage_paths[item->stage] : NULL;
  filch_frame frame;
  int error = 0;
  begin_call(self, item, serial_path, &frame);
  FILCH_DETAIL_CHECK_CALL(error = stage->function(item->buffer, self->context));
  end_call(self, item, serial_path, &frame, (uintptr_t)stage->function);
  if (error == 0) return;
  item->is_abandoned = true;
  fail(self, item->number, error);
}

static void clean_up_if_abandoned(filch_pipeline *self, filch_ticket *item) {
  if (!item->is_abandoned || self->cleanup == NULL) return;
  filch_frame frame;
  begin_call(self, item, NULL, &frame);
  FILCH_DETAIL_CHECK_CALL(self->cleanup(item->buffer, self->context));
  end_call(self, item, NULL, &frame, (uintptr_t)self->cleanup);
}

/* ---- Turns at a serial stage ---- */

static size_t position_after(const filch_pipeline *self, size_t position) {
  return position + 1 < self->capacity ? position + 1 : 0;
}

/* Leaves the item or the turn in the slot, and returns null. If the other one is there already, empties the slot and
 * returns the other. Release and acquire pair with the other's visit. */
static void *meet(const filch_pipeline *self, size_t stage, size_t position, void *own) {
  filch_turn_slot *const slot = &self->turn_slots[stage * self->capacity + position];
  void *other = NULL;
  FILCH_RACE_POINT("pipeline: meeting");
  if (atomic_compare_exchange_strong_explicit(slot, &other, own, memory_order_acq_rel, memory_order_acquire))
    return NULL;
  FILCH_ASSERT((own == TURN) != (other == TURN));
  /* The slot's next item needs a buffer that is freed, under the lock, only after this turn. */
  atomic_store_explicit(slot, NULL, memory_order_relaxed);
  return other;
}

/* ---- The source and the free buffers ---- */

/* An invitation says how far the source had got, and when. */
typedef struct invitation {
  filch_pipeline *pipeline;
  uint64_t number;
  int64_t at_ns;
} invitation;

static int accept_invitation(void *args);

static bool may_call_source(const filch_pipeline *self) {
  return !self->is_source_busy && !self->is_source_stopped && self->free_count > 0 && self->queued_items == 0;
}

/* For a thread that has changed the source's state, and will run user code before it comes to the source itself. */
static void unlock_and_invite(filch_pipeline *self) {
  size_t count = 0;
  if (may_call_source(self)) {
    const size_t wanted = self->free_count < FILCH_PIPELINE_INVITATIONS ? self->free_count : FILCH_PIPELINE_INVITATIONS;
    if (wanted > self->invitations) count = wanted - self->invitations;
    self->invitations += count;
  }
  const uint64_t number = self->next_number;
  filch_spinlock_release(&self->lock);
  if (count == 0) return;
  const invitation args = {self, number, filch_clock_ns()};
  while (count > 0 && filch_group_try_to_queue(&self->group, accept_invitation, &args, sizeof args)) count--;
  if (count == 0) return;
  /* There is no memory. The source can wait for this thread. */
  filch_spinlock_acquire(&self->lock);
  self->invitations -= count;
  filch_spinlock_release(&self->lock);
}

/* Under the lock. */
static void free_buffer(filch_pipeline *self, filch_ticket *item) {
  if (self->is_profiled) self->end_paths[item->position] = item->path;
  item->next_free = self->free_tickets;
  self->free_tickets = item;
  self->free_count++;
}

/* Releases the lock. Returns a new item, or null if the source cannot be called now or has ended. */
static filch_ticket *unlock_and_make_item(filch_pipeline *self) {
  if (!may_call_source(self)) {
    filch_spinlock_release(&self->lock);
    return NULL;
  }
  filch_ticket *const item = self->free_tickets;
  self->free_tickets = item->next_free;
  self->free_count--;
  self->is_source_busy = true;
  item->number = self->next_number++;
  item->position = self->next_position;
  self->next_position = position_after(self, item->position);
  /* With unlimited workers, the item would wait only for the one that is a capacity ahead of it. */
  if (self->is_profiled) item->path = self->end_paths[item->position];
  filch_spinlock_release(&self->lock);

  item->stage = 0;
  item->is_abandoned = false;
  const bool has_item = call_source(self, item);
  FILCH_RACE_POINT("pipeline: source returned");

  filch_spinlock_acquire(&self->lock);
  self->is_source_busy = false;
  if (!has_item) self->is_source_stopped = true;
  unlock_and_invite(self);
  return has_item ? item : NULL;
}

/* ---- Carrying items ---- */

static int resume_queued_item(void *args);
static filch_ticket *carry(filch_pipeline *self, filch_ticket *item);

static void count_item_as_resumed(filch_pipeline *self) {
  filch_spinlock_acquire(&self->lock);
  self->queued_items--;
  unlock_and_invite(self);
}

/* False if there is no memory. */
static bool queue_item(filch_pipeline *self, filch_ticket *item) {
  filch_spinlock_acquire(&self->lock);
  self->queued_items++;
  filch_spinlock_release(&self->lock);
  if (filch_group_try_to_queue(&self->group, resume_queued_item, &item, sizeof(filch_ticket *))) return true;
  count_item_as_resumed(self);
  return false;
}

/* Disposes of an item whose thread has taken over the next one. Without memory this recurses, but each time at a later
 * stage. */
static void leave_item(filch_pipeline *self, filch_ticket *item) {
  if (item->stage < self->stage_count && queue_item(self, item)) return;
  filch_ticket *const ended = carry(self, item);
  if (ended == NULL) return;
  filch_spinlock_acquire(&self->lock);
  free_buffer(self, ended);
  unlock_and_invite(self);
}

/* Returns the item that has ended, which may be a later one; or null, if the thread has parked its item. A thread stays
 * in a serial stage while items are parked there, since that stage is then the bottleneck and must not wait for a
 * steal. */
static filch_ticket *carry(filch_pipeline *self, filch_ticket *item) {
  bool has_turn = false;
  while (item->stage < self->stage_count) {
    const size_t stage = item->stage;
    const bool takes_turns = self->stages[stage].kind == FILCH_STAGE_SERIAL && self->turn_slots != NULL;
    if (takes_turns && !has_turn && meet(self, stage, item->position, item) == NULL) return NULL;
    call_stage(self, item, takes_turns);
    item->stage++;
    filch_ticket *const next = takes_turns ? meet(self, stage, position_after(self, item->position), TURN) : NULL;
    has_turn = next != NULL;
    if (has_turn) {
      leave_item(self, item);
      item = next;
    }
  }
  clean_up_if_abandoned(self, item);
  return item;
}

/* Carries the item, and then new items for as long as the source can be called. Does nothing for null. */
static void carry_items(filch_pipeline *self, filch_ticket *item) {
  while (item != NULL) {
    filch_ticket *const ended = carry(self, item);
    filch_spinlock_acquire(&self->lock);
    if (ended != NULL) free_buffer(self, ended);
    item = unlock_and_make_item(self);
  }
}

static int resume_queued_item(void *args) {
  filch_ticket *const item = *(filch_ticket **)args;
  filch_pipeline *const self = item->pipeline;
  count_item_as_resumed(self);
  carry_items(self, item);
  return 0;
}

/* Takes the lock, but first lets other threads go on alone while they make items very quickly. If they block, the next
 * look ends the wait. */
static void lock_when_needed(filch_pipeline *self, invitation seen) {
  const int64_t start_ns = filch_clock_ns();
  for (int64_t now_ns = start_ns;;) {
    filch_spinlock_acquire(&self->lock);
    const bool is_quick =
        (int64_t)(self->next_number - seen.number) * FILCH_PIPELINE_QUICK_ITEM_NS > now_ns - seen.at_ns;
    if (!is_quick || self->is_source_stopped || now_ns - start_ns >= FILCH_PIPELINE_LONGEST_WATCH_NS) return;
    seen = (invitation){self, self->next_number, now_ns};
    filch_spinlock_release(&self->lock);
    for (; now_ns - seen.at_ns < FILCH_PIPELINE_LOOK_NS; now_ns = filch_clock_ns()) filch_cpu_relax();
  }
}

static int accept_invitation(void *args) {
  const invitation *const seen = args;
  filch_pipeline *const self = seen->pipeline;
  lock_when_needed(self, *seen);
  self->invitations--;
  carry_items(self, unlock_and_make_item(self));
  return 0;
}

/* ---- Beginning and end ---- */

/* The first item has the turn at every stage. */
static void start_turns(filch_pipeline *self) {
  const size_t capacity = self->capacity;
  for (size_t i = 0; i < self->stage_count * capacity; i++) atomic_init(&self->turn_slots[i], NULL);
  for (size_t stage = 0; stage < self->stage_count; stage++) atomic_init(&self->turn_slots[stage * capacity], TURN);
}

void filch_pipeline_run(filch_pipeline *self, filch_ticket *tickets, void *buffers, size_t item_size) {
  for (size_t i = self->capacity; i-- > 0;) {
    tickets[i] =
        (filch_ticket){.pipeline = self, .buffer = (char *)buffers + i * item_size, .next_free = self->free_tickets};
    self->free_tickets = &tickets[i];
  }
  self->free_count = self->capacity;
  if (self->turn_slots != NULL) start_turns(self);
  filch_group_init(&self->group);
  if (self->is_profiled) self->source_path = filch_strand_fork();
  filch_spinlock_acquire(&self->lock);
  carry_items(self, unlock_and_make_item(self));
  (void)filch_group_wait(&self->group, NULL); /* Its tasks never fail. */
  FILCH_ASSERT(self->is_source_stopped && self->queued_items == 0 && self->invitations == 0);
  FILCH_TSAN_ACQUIRE(&self->join_point);
  if (self->is_profiled) filch_strand_join(filch_join_point_take(&self->join_point));
}
