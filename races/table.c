#include "races/table.h"

static void insert(table *self, table_entry *entry) {
  table_entry **const bucket = &self->buckets[hash_of(entry->key) & self->mask];
  entry->next = *bucket;
  *bucket = entry;
}

static void grow(table *self) {
  const table old = *self;
  self->mask = 2 * old.mask + 1 > 15 ? 2 * old.mask + 1 : 15;
  self->buckets = allocate_zeroed(self->mask + 1, sizeof(table_entry *));
  for (size_t i = 0; old.buckets != NULL && i <= old.mask; i++) {
    for (table_entry *entry = old.buckets[i], *next = NULL; entry != NULL; entry = next) {
      next = entry->next;
      insert(self, entry);
    }
  }
  deallocate(old.buckets);
}

void *filch_race_table_add(table *self, uint64_t key, size_t size) {
  if (2 * ++self->count > self->mask) grow(self);
  table_entry *const entry = allocate_zeroed(1, size);
  entry->key = key;
  insert(self, entry);
  return entry;
}

void filch_race_table_remove(table *self, table_entry *entry) {
  table_entry **link = &self->buckets[hash_of(entry->key) & self->mask];
  while (*link != entry) link = &(*link)->next;
  *link = entry->next;
  self->count--;
  deallocate(entry);
}

void filch_race_table_clear(table *self, void (*finish)(void *entry)) {
  for (size_t i = 0; self->buckets != NULL && i <= self->mask; i++) {
    for (table_entry *entry = self->buckets[i], *next = NULL; entry != NULL; entry = next) {
      next = entry->next;
      finish(entry);
      deallocate(entry);
    }
  }
  deallocate(self->buckets);
  *self = (table){0};
}
