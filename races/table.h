/* A hash table of structs that begin with a table_entry. All zero is an empty table. */
#ifndef FILCH_RACES_TABLE_H
#define FILCH_RACES_TABLE_H

#include "races/support.h"

typedef struct table_entry {
  uint64_t key;
  struct table_entry *next;
} table_entry;

typedef struct table {
  table_entry **buckets;
  size_t count, mask;
} table;

static inline size_t hash_of(uint64_t key) { return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32); }

static inline void *table_find(const table *self, uint64_t key) {
  table_entry *entry = self->buckets != NULL ? self->buckets[hash_of(key) & self->mask] : NULL;
  while (entry != NULL && entry->key != key) entry = entry->next;
  return entry;
}

/* Adds a zeroed struct of that size, under a key that the table lacks. */
void *filch_race_table_add(table *self, uint64_t key, size_t size);

/* Frees the entry. */
void filch_race_table_remove(table *self, table_entry *entry);

/* Calls `finish` for each entry, and frees them all. */
void filch_race_table_clear(table *self, void (*finish)(void *entry));

#endif
