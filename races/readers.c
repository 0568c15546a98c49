/* A read is dropped if it happens before a kept one, or will be waited for together with one. So a list grows only with
 * the number of tasks that can be waited for separately. */
#include "races/readers.h"

#include "races/history.h"

enum { LEAST_ROOM = 6, MOST_PUBLISHED_READS = 4, MOST_READS = 4096 };

/* Takes over the reference to `rest`. */
static reader_list prepend(stamp first, reader_list rest, size_t room) {
  if (rest == 0) return first;
  reader_node *const node = allocate(sizeof *node);
  *node = (reader_node){.first = first, .rest = rest, .references = 1, .room = room};
  return (uintptr_t)node + 1;
}

static reader_list pruned(const checker *self, reader_list list, size_t *length) {
  stamp *kept = NULL;
  size_t capacity = 0;
  size_t count = 0;
  size_t published_count = 0;
  uint64_t last_unit = 0;
  for (; list != 0; list = rest_of(list)) {
    const stamp read = first_of(list);
    if (happens_before_now(self, read)) continue;
    const strand past = time_of(read) - self->origin;
    /* A lock may order a published read before a write, so it stands for no other. */
    if (is_published(self, past)) {
      if (++published_count > MOST_PUBLISHED_READS && rest_of(list) != 0) continue;
    } else {
      const uint64_t unit = filch_race_provenance_of(self, past).unit;
      if (unit != 0 && unit == last_unit) continue;
      last_unit = unit;
    }
    if (count == MOST_READS) count--; /* The newest are kept, and the oldest. */
    kept = with_room(kept, count, &capacity, sizeof *kept);
    kept[count++] = read;
  }
  *length = count;
  while (count > 0) list = prepend(kept[--count], list, *length);
  deallocate(kept);
  return list;
}

reader_list filch_race_add_reader(const checker *self, reader_list list, stamp read) {
  while (list != 0 && happens_before_now(self, first_of(list))) list = rest_of(list);
  if (list == 0) return read;
  if (stands_for_now(self, first_of(list))) return retain_readers(list);
  const size_t room = node_of(list) != NULL ? node_of(list)->room : LEAST_ROOM;
  if (room > 0) return prepend(read, retain_readers(list), room - 1);
  size_t length = 0;
  list = pruned(self, list, &length);
  return prepend(read, list, length + LEAST_ROOM);
}
