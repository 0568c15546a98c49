/* The memory of a group's dependent tasks. It is bounded, and only the spawner uses it. */
#ifndef FILCH_GROUPS_TASK_WINDOW_H
#define FILCH_GROUPS_TASK_WINDOW_H

#include "runtime/groups/dependent_task.h"

/* A task's size is a multiple of FILCH_ARGS_ALIGNMENT. Up to this multiple it is cut from a chunk, and later reused. */
enum { FILCH_TASK_SIZE_CLASSES = 16 };

typedef struct filch_task_window {
  size_t tasks, bytes; /* Those that have been taken and not given back. */
  size_t fewest_tasks, most_bytes;
  struct filch_task_chunk *chunks; /* Newest first. */
  size_t unused_bytes;             /* At the front of the newest. */
  filch_dependent_task *spares[FILCH_TASK_SIZE_CLASSES];
} filch_task_window;

void filch_task_window_init(filch_task_window *window, uint32_t cpus);

/* Every task must have been given back. */
void filch_task_window_destroy(filch_task_window *window);

static inline bool filch_task_window_is_full(const filch_task_window *window) {
  return window->bytes >= window->most_bytes && window->tasks >= window->fewest_tasks;
}

/* How many tasks a helping spawner may run in a row. Meanwhile the other threads run only a part of the window. */
static inline size_t filch_task_window_spawners_share(const filch_task_window *window) {
  return window->tasks / window->fewest_tasks + 1;
}

/* Sets only the fields that describe the task's memory. Null if there is no memory. */
filch_dependent_task *filch_task_window_take(filch_task_window *window, size_t args_size, size_t access_count);
void filch_task_window_give_back(filch_task_window *window, filch_dependent_task *task);

#endif
