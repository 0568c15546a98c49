#include "races/order.h"

/* Every lock that is used again inherits all releases that are this many strands old. Their sets then share that part,
 * which bounds their memory and the time of a union. */
enum { EPOCH_STRANDS = 65536 };

/* For each key, by its hash: 0, the one timeline that has released it, or MANY_TIMELINES. The program's own
 * synchronisation orders a write here before the read that needs it. */
enum { RELEASER_COUNT = 1 << 18 };
#define MANY_TIMELINES UINT32_MAX
static _Atomic uint32_t releasers[RELEASER_COUNT];

static _Atomic uint32_t *releaser_of(const volatile void *key) {
  return &releasers[hash_of((uintptr_t)key) % RELEASER_COUNT];
}

static void note_releaser(const timeline *own, const volatile void *key) {
  _Atomic uint32_t *const releaser = releaser_of(key);
  uint32_t seen = atomic_load_explicit(releaser, memory_order_relaxed);
  if (seen == 0 && atomic_compare_exchange_strong(releaser, &seen, own->id)) return;
  if (seen != own->id && seen != MANY_TIMELINES) atomic_store(releaser, MANY_TIMELINES);
}

void filch_race_reset_order(checker *self) {
  self->first_epoch = ++self->epoch;
  self->epoch_time = self->time;
  if (!self->has_released) return;
  self->has_released = false;
  set_clear(&self->released);
  set_clear(&self->fenced);
  set_clear(&self->recently_released);
  set_clear(&self->long_released);
}

void filch_race_publish(checker *self) {
  self->has_released = true;
  set_absorb(&self->released, &self->branch->known);
  start_strand(self);
}

static void start_epoch(checker *self) {
  self->epoch++;
  self->epoch_time = self->time;
  set_drop(&self->long_released);
  self->long_released = self->recently_released;
  set_copy(&self->recently_released, &self->released);
  filch_race_set_prefer(&self->released);
}

void filch_race_release(const volatile void *key) {
  const timeline *const own = own_timeline();
  note_releaser(own, key);
  checker *const self = own->checker;
  if (self == NULL) return;
  if (self->time - self->epoch_time >= EPOCH_STRANDS) start_epoch(self);
  release_point *const point = filch_race_release_point_at(&self->shadow, (uintptr_t)key);
  if (point->epoch < self->first_epoch) {
    set_clear(&point->released);
  } else if (point->epoch != self->epoch) {
    set_join(&point->released, &self->long_released);
  }
  point->epoch = self->epoch;
  set_join(&point->released, &self->branch->known);
  filch_race_publish(self);
}

void filch_race_acquire(const volatile void *key) {
  checker *const self = own_checker();
  if (self == NULL) return;
  const release_point *const point = table_find(&self->shadow.release_points, (uintptr_t)key);
  if (point != NULL && point->epoch >= self->first_epoch) set_join(&self->branch->known, &point->released);
  const uint32_t releaser = atomic_load_explicit(releaser_of(key), memory_order_relaxed);
  if (releaser != 0 && releaser != self->timeline->id) filch_race_acquire_foreign(self);
}

void filch_race_acquire_foreign(checker *self) {
  if (self == NULL) return;
  self->foreign_acquire_time = self->time;
  set_join(&self->branch->known, &self->released);
}

/* ---- The end of a group ---- */

static void drop_dependency(void *entry) {
  const dependency *const ended = entry;
  set_drop(&ended->writer);
  set_drop(&ended->readers);
}

static void free_group(checker *self, open_group *group) {
  open_group **link = &self->groups;
  while (*link != group) link = &(*link)->next;
  *link = group->next;
  set_drop(&group->ended);
  filch_race_table_clear(&group->dependencies, drop_dependency);
  deallocate(group->tasks.spans);
  deallocate(group);
}

void filch_race_close_group(checker *self, open_group *group) {
  set_join(&self->branch->known, &group->ended);
  free_group(self, group);
  filch_race_close(self);
}

bool filch_race_acquire_abandoned_groups(checker *self) {
  bool has_found = false;
  for (open_group *group = self->groups, *next = NULL; group != NULL; group = next) {
    next = group->next;
    if (!atomic_load_explicit(&group->is_abandoned, memory_order_acquire)) continue;
    for (branch *each = self->branch; each != NULL; each = each->outer) set_join(&each->known, &group->ended);
    free_group(self, group);
    if (self->open_count > 1) self->open_count--; /* The checker is in use, so the thread keeps it in any case. */
    has_found = true;
  }
  return has_found;
}

/* The library states the order that pools, futures and channels promise, and so may the program. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names. */
void __tsan_release(const void *key) { filch_race_release(key); }
void __tsan_acquire(const void *key) { filch_race_acquire(key); }
/* NOLINTEND(bugprone-reserved-identifier) */
