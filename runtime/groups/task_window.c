#include "runtime/groups/task_window.h"

#include <stdlib.h>

#include "deque/assertion.h"

enum { CHUNK_BYTES = 16 << 10 };

typedef struct filch_task_chunk {
  struct filch_task_chunk *older;
  alignas(FILCH_ARGS_ALIGNMENT) char bytes[CHUNK_BYTES];
} filch_task_chunk;

static size_t round_up(size_t size) { return (size + FILCH_ARGS_ALIGNMENT - 1) & ~(size_t)(FILCH_ARGS_ALIGNMENT - 1); }

static filch_dependent_task **spares_of(filch_task_window *window, size_t size) {
  return &window->spares[size / FILCH_ARGS_ALIGNMENT - 1];
}

void filch_task_window_init(filch_task_window *window, uint32_t cpus) {
  const size_t bytes = (size_t)cpus * FILCH_WINDOW_BYTES_PER_CPU;
  *window = (filch_task_window){.fewest_tasks = (size_t)cpus * FILCH_WINDOW_TASKS_PER_CPU,
                                .most_bytes = bytes > FILCH_LEAST_WINDOW_BYTES ? bytes : FILCH_LEAST_WINDOW_BYTES};
}

void filch_task_window_destroy(filch_task_window *window) {
  FILCH_ASSERT(window->tasks == 0 && window->bytes == 0);
  while (window->chunks != NULL) {
    filch_task_chunk *const chunk = window->chunks;
    window->chunks = chunk->older;
    free(chunk);
  }
}

static filch_dependent_task *reuse_or_cut(filch_task_window *window, size_t size) {
  filch_dependent_task *const spare = *spares_of(window, size);
  if (spare != NULL) {
    *spares_of(window, size) = spare->next;
    return spare;
  }
  if (window->unused_bytes < size) {
    filch_task_chunk *const chunk = aligned_alloc(alignof(filch_task_chunk), sizeof *chunk);
    if (chunk == NULL) return NULL;
    chunk->older = window->chunks;
    window->chunks = chunk;
    window->unused_bytes = CHUNK_BYTES;
  }
  window->unused_bytes -= size;
  return (filch_dependent_task *)(void *)&window->chunks->bytes[window->unused_bytes];
}

filch_dependent_task *filch_task_window_take(filch_task_window *window, size_t args_size, size_t access_count) {
  if (args_size > PTRDIFF_MAX / 4 || access_count > PTRDIFF_MAX / 4 / sizeof(filch_task_access)) return NULL;
  const size_t size =
      sizeof(filch_dependent_task) + round_up(args_size) + round_up(access_count * sizeof(filch_task_access));
  /* ThreadSanitizer would see a race between two tasks whose arguments had the same place, unless it was freed. */
  const bool is_allocated = size > (size_t)FILCH_TASK_SIZE_CLASSES * FILCH_ARGS_ALIGNMENT || FILCH_TSAN_IS_WATCHING;
  filch_dependent_task *const task =
      is_allocated ? aligned_alloc(alignof(filch_dependent_task), size) : reuse_or_cut(window, size);
  if (task == NULL) return NULL;
  task->is_allocated = is_allocated;
  task->size = size;
  task->accesses = (filch_task_access *)(void *)&task->args[round_up(args_size)];
  task->access_count = access_count;
  window->tasks++;
  window->bytes += size;
  return task;
}

void filch_task_window_give_back(filch_task_window *window, filch_dependent_task *task) {
  window->tasks--;
  window->bytes -= task->size;
  if (task->is_allocated) {
    FILCH_TSAN_HIDE(); /* The sanitizer has not been told that the spawner comes after the task. */
    free(task);
    FILCH_TSAN_SHOW();
  } else {
    task->next = *spares_of(window, task->size);
    *spares_of(window, task->size) = task;
  }
}
