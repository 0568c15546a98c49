/* For each address, the accesses that a new task may have to wait for. Only the spawner uses the table.
 *
 * An access leaves its list when a later writer replaces it, or when its task's memory is reused. An entry with empty
 * lists stays until the table is next rebuilt, so the table's size follows the number of unfinished tasks. */
#ifndef FILCH_GROUPS_ADDRESS_TABLE_H
#define FILCH_GROUPS_ADDRESS_TABLE_H

#include "runtime/groups/dependent_task.h"

typedef struct filch_address_entry {
  const void *address;
  filch_task_access *writer;  /* The last one: a list of at most one. */
  filch_task_access *readers; /* Those since that writer. */
  bool is_used;
} filch_address_entry;

/* Open addressing, with linear probing. All zero is an empty table. */
typedef struct filch_address_table {
  filch_address_entry *entries;
  size_t capacity; /* A power of two. */
  size_t room;     /* How many more entries may be used. */
} filch_address_table;

/* The low bits depend on all of the address, so that arrays of any stride spread evenly. */
static inline size_t filch_hash_address(const void *address) {
  const uint64_t product = (uint64_t)(uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15);
  return (size_t)((product ^ product >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

bool filch_address_table_rebuild(filch_address_table *table, size_t count);

/* Makes room for `count` more addresses. It may move the entries. False if there is no memory. */
static inline bool filch_address_table_reserve(filch_address_table *table, size_t count) {
  return count <= table->room || filch_address_table_rebuild(table, count);
}

static inline filch_address_entry *filch_address_table_find_or_add(filch_address_table *table, const void *address) {
  for (size_t index = filch_hash_address(address);; index++) {
    filch_address_entry *const entry = &table->entries[index & (table->capacity - 1)];
    if (!entry->is_used) {
      *entry = (filch_address_entry){.address = address, .is_used = true};
      table->room--;
    }
    if (entry->address == address) return entry;
  }
}

static inline void filch_access_link(filch_task_access **list, filch_task_access *access) {
  access->next = *list;
  access->link = list;
  if (access->next != NULL) access->next->link = &access->next;
  *list = access;
}

/* Does nothing if the access is in no list. */
static inline void filch_access_unlink(filch_task_access *access) {
  if (access->link == NULL) return;
  *access->link = access->next;
  if (access->next != NULL) access->next->link = access->link;
  access->link = NULL;
}

#endif
