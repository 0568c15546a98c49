/* The order that locks, atomics and other threads add to that of forks and joins. */
#ifndef FILCH_RACES_ORDER_H
#define FILCH_RACES_ORDER_H

#include "races/checker.h"

/* What precedes a release happens before what follows a later acquire of the same key, which is any address. */
void filch_race_release(const volatile void *key);
void filch_race_acquire(const volatile void *key);

/* Notes that the running branch's past can now be learnt otherwise than by waiting for it, and starts a strand. */
void filch_race_publish(checker *self);

/* For order that comes from another thread, which may have learnt anything that this one has published. */
void filch_race_acquire_foreign(checker *self);

/* Ends the groups that other threads have waited for, and acquires their tasks. False if there were none. */
bool filch_race_acquire_abandoned_groups(checker *self);

/* Closes the group's work, and frees it. */
void filch_race_close_group(checker *self, open_group *group);

void filch_race_reset_order(checker *self);

static inline bool is_published(const checker *self, strand past) {
  return self->has_released && set_has(&self->released, past);
}

/* What a group knows of one address that its tasks have declared. */
typedef struct dependency {
  table_entry entry;
  strand_set writer, readers;
} dependency;

#endif
