#include "runtime/groups/address_table.h"

#include <stdlib.h>

enum { LEAST_CAPACITY = 64 };

static bool is_live(const filch_address_entry *entry) { return entry->writer != NULL || entry->readers != NULL; }

/* The new table is at most a quarter full, and may become half full. So a rebuild costs a constant for each address. */
bool filch_address_table_rebuild(filch_address_table *table, size_t count) {
  const filch_address_table old = *table;
  size_t wanted = count;
  for (size_t i = 0; i < old.capacity; i++) wanted += is_live(&old.entries[i]);
  if (wanted > PTRDIFF_MAX / 8 / sizeof *old.entries) return false;
  size_t capacity = LEAST_CAPACITY;
  while (capacity < 4 * wanted) capacity *= 2;
  filch_address_entry *const entries = aligned_alloc(sizeof *entries, capacity * sizeof *entries);
  if (entries == NULL) return false;
  memset(entries, 0, capacity * sizeof *entries);

  *table = (filch_address_table){.entries = entries, .capacity = capacity, .room = capacity / 2};
  for (size_t i = 0; i < old.capacity; i++) {
    if (!is_live(&old.entries[i])) continue;
    filch_address_entry *const moved = filch_address_table_find_or_add(table, old.entries[i].address);
    *moved = old.entries[i];
    if (moved->writer != NULL) moved->writer->link = &moved->writer;
    if (moved->readers != NULL) moved->readers->link = &moved->readers;
  }
  free(old.entries);
  return true;
}
