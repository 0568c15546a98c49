/* Scratch for each worker or slot. */
#include <stdlib.h>

#include "tests/races/clean/parts.h"

static long *by_index, *by_slot;

static void count_by_worker(size_t index) {
  (void)index;
  CHECK(filch_worker_index() < filch_worker_count() && filch_slot() < filch_slot_count());
  by_index[filch_worker_index()]++;
  by_slot[filch_slot()]++;
}

static void count_in_tree(int depth);
FILCH_VOID_TASK(count_in_tree, int);

static void count_in_tree(int depth) {
  count_by_worker(0);
  if (depth == 0) return;
  filch_task(count_in_tree) task;
  filch_spawn(count_in_tree, &task, depth - 1);
  count_by_worker(0);
  for_each(3, count_by_worker);
  filch_sync(count_in_tree, &task);
}

enum { ROW_LENGTH = 700 };
static long (*rows)[ROW_LENGTH];

static void fill_row(int index, long *row) { row[index]++; }
FILCH_LOOP(fill_row, int, long *);

/* The inner loop uses its caller's scratch, and has more strands than one block of a set. */
static void lend_scratch(size_t index) { filch_for(fill_row, 0, ROW_LENGTH - (int)index, rows[filch_worker_index()]); }

typedef struct spare {
  struct spare *next;
  long payload;
} spare;

static spare **spares;

static void count_nothing(size_t index) { CHECK(index + filch_worker_index() < filch_worker_count()); }

static void give_back(spare *block) {
  block->next = spares[filch_worker_index()];
  spares[filch_worker_index()] = block;
}
FILCH_VOID_TASK(give_back, spare *);

/* A block passes to another worker's free list than the one that it came from. */
static void recycle(size_t index) {
  static spare fresh[COUNT];
  spare **const list = &spares[filch_worker_index()];
  spare *const block = *list != NULL ? *list : &fresh[index];
  if (*list != NULL) *list = block->next;
  if (index % 7 == 0) for_each(1, count_nothing); /* It shifts the turns of the workers. */
  if (index % 5 == 0) block->payload++;
  filch_task(give_back) task;
  filch_spawn(give_back, &task, block);
  filch_sync(give_back, &task);
}

void use_scratch(void *unused) {
  (void)unused;
  by_index = calloc(filch_worker_count(), sizeof *by_index);
  by_slot = calloc(filch_slot_count(), sizeof *by_slot);
  for_each(COUNT, count_by_worker);
  count_in_tree(100);
  rows = allocate(filch_worker_count(), sizeof *rows);
  spares = allocate(filch_worker_count(), sizeof(spare *));
  for_each(130, lend_scratch);
  for_each(COUNT, recycle);
  free(rows);
  free(spares);
  long total = 0;
  for (size_t i = 0; i < filch_worker_count(); i++) total += by_index[i];
  CHECK(total == COUNT + 501);
  free(by_index);
  free(by_slot);
}
