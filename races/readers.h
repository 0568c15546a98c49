/* Which reads of a cell must be kept: any write that races with a dropped read also races with a kept one. */
#ifndef FILCH_RACES_READERS_H
#define FILCH_RACES_READERS_H

#include "races/order.h"

/* Whether an earlier read, which is parallel to the running code, can stand for a read that it makes. */
static inline bool stands_for_now(const checker *self, stamp earlier) {
  const strand past = time_of(earlier) - self->origin;
  return past >= self->branch->unit_start && !is_published(self, past);
}

/* The list after a read by the running strand. It comes with a reference. */
reader_list filch_race_add_reader(const checker *self, reader_list list, stamp read);

#endif
