/* What the finder remembers about each address: its last write, the reads since, and what has been released there. */
#ifndef FILCH_RACES_SHADOW_H
#define FILCH_RACES_SHADOW_H

#include "races/strand_set.h"
#include "races/table.h"

/* One access: from the top, its strand's time, the number of its site, and a zero bit. 0 stands for no access. */
typedef uint64_t stamp;
enum { TIME_SHIFT = 20, MOST_SITES = 1 << (TIME_SHIFT - 1) };

static inline uint64_t time_of(stamp access) { return access >> TIME_SHIFT; }
static inline size_t site_number_of(stamp access) { return access / 2 % MOST_SITES; }

/* Reads, newest first: 0, a stamp, or the address of a reader_node plus 1. Nodes never change, so cells share them. */
typedef uint64_t reader_list;

typedef struct reader_node {
  stamp first;
  reader_list rest;
  size_t references;
  size_t room; /* How many more reads may be added before the list is pruned. */
} reader_node;

static inline reader_node *node_of(reader_list list) { return list % 2 != 0 ? (reader_node *)(list - 1) : NULL; }
static inline stamp first_of(reader_list list) { return list % 2 != 0 ? node_of(list)->first : list; }
static inline reader_list rest_of(reader_list list) { return list % 2 != 0 ? node_of(list)->rest : 0; }

static inline reader_list retain_readers(reader_list list) {
  if (list % 2 != 0) node_of(list)->references++;
  return list;
}

static inline void drop_readers(reader_list list) {
  while (list % 2 != 0 && --node_of(list)->references == 0) {
    reader_node *const node = node_of(list);
    list = node->rest;
    deallocate(node);
  }
}

static inline void replace_readers(reader_list *place, reader_list list) {
  const reader_list old = *place;
  *place = retain_readers(list);
  drop_readers(old);
}

typedef struct cell {
  stamp writer;
  reader_list readers;
} cell;

enum { PAGE_BITS = 9, PAGE_BYTES = 1 << PAGE_BITS, WIDEST_CELL_SHIFT = 3 };

/* A cell stands for 2^shift bytes. Cells are split when an access covers a part of one, so neighbours never collide. */
typedef struct page {
  table_entry entry; /* The key is the address over PAGE_BYTES. */
  cell *cells;
  uint32_t shift;
  uint32_t used_begin, used_end;      /* Outside these offsets, all cells are empty. */
  uint32_t release_count;             /* Of the bits below, */
  uint64_t releases[PAGE_BYTES / 64]; /* which say at what offsets there is a release_point. */
} page;

/* A lock, an atomic variable, or a key of the library's. */
typedef struct release_point {
  table_entry entry; /* The key is the address. */
  uint64_t epoch;    /* The checker's, at the last release. */
  strand_set released;
} release_point;

typedef struct shadow {
  table pages, release_points;
} shadow;

/* The page of these bytes, with cells that are no wider than they need. They must not cross a page's end. */
page *filch_race_page_for(shadow *self, uintptr_t address, size_t size);

release_point *filch_race_release_point_at(shadow *self, uintptr_t address);

/* For memory that starts a new life. */
void filch_race_forget(shadow *self, uintptr_t address, size_t size);

#endif
