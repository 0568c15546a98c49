/* A merge sort whose halves, and whose merges, run in parallel. */
#include <filch/context.h>
#include <filch/loop.h>
#include <filch/worker.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"
#include "runtime/algorithms/sort_duplicates.h"
#include "runtime/algorithms/sort_permutation.h"
#include "runtime/lifecycle/default_runtime.h"
#include "runtime/observe/thread_profile.h"

/* A profile should show how far the sort can scale, so a profiled sort is cut for at least this many workers. */
enum { PROFILED_WORKERS = 64 };

enum { STACK_BYTES = 1024 };

typedef struct sorter {
  filch_ordering ordering;
  filch_sort_kernel kernel;
  size_t block_length, merge_length; /* The most elements that are sorted, and merged, serially. */
} sorter;

/* ---- Merging ---- */

typedef struct merge_job {
  const sorter *sorter;
  filch_runs runs;
  bool has_duplicates;
} merge_job;

/* Cuts the longer run in the middle and the other at the same key, and merges the two sides in parallel. Both sides
 * are then smaller than the whole, even if the comparator is inconsistent. */
static void merge_runs(void *context) {
  const merge_job *const job = context;
  const filch_ordering *const ordering = &job->sorter->ordering;
  const filch_runs *const runs = &job->runs;
  const size_t left_count = (size_t)(runs->left_end - runs->left) / ordering->size;
  const size_t right_count = (size_t)(runs->right_end - runs->right) / ordering->size;
  if (left_count + right_count <= job->sorter->merge_length) {
    filch_runs rest = *runs;
    if (job->has_duplicates) filch_merge_streaks(ordering, &rest);
    job->sorter->kernel.merge(ordering, &rest);
    return;
  }
  const char *left_cut = runs->left + left_count / 2 * ordering->size;
  const char *right_cut = runs->right + right_count / 2 * ordering->size;
  if (left_count >= right_count) {
    right_cut = filch_find_cut(ordering, runs->right, right_count, left_cut, false);
  } else {
    left_cut = filch_find_cut(ordering, runs->left, left_count, right_cut, true);
  }
  char *const out_cut = runs->out + (left_cut - runs->left) + (right_cut - runs->right);
  merge_job low = {job->sorter, {runs->left, left_cut, runs->right, right_cut, runs->out}, job->has_duplicates};
  merge_job high = {job->sorter, {left_cut, runs->left_end, right_cut, runs->right_end, out_cut}, job->has_duplicates};
  filch_join(merge_runs, &low, merge_runs, &high);
}

/* ---- Sorting ---- */

typedef struct sort_job {
  const sorter *sorter;
  char *elements, *spare;
  size_t count;
  bool ends_in_spare;
  bool has_duplicates; /* A result: the samples of some block had equal keys. */
} sort_job;

/* The halves are sorted into whichever array the whole does not end in, so that merging them needs no extra copy. */
static void sort_range(void *context) {
  sort_job *const job = context;
  const sorter *const self = job->sorter;
  if (job->count <= self->block_length) {
    job->has_duplicates = filch_sort_by_buckets(&self->ordering, &self->kernel, job->elements, job->spare, job->count,
                                                job->ends_in_spare);
    if (!job->has_duplicates)
      self->kernel.sort(&self->ordering, job->elements, job->spare, job->count, job->ends_in_spare);
    return;
  }
  const size_t half = job->count / 2;
  const size_t middle = half * self->ordering.size;
  sort_job low = {self, job->elements, job->spare, half, !job->ends_in_spare, false};
  sort_job high = {self, job->elements + middle, job->spare + middle, job->count - half, !job->ends_in_spare, false};
  filch_join(sort_range, &low, sort_range, &high);
  job->has_duplicates = low.has_duplicates || high.has_duplicates;

  const char *const from = job->ends_in_spare ? job->elements : job->spare;
  char *const to = job->ends_in_spare ? job->spare : job->elements;
  merge_runs(&(merge_job){
      self, {from, from + middle, from + middle, from + job->count * self->ordering.size, to}, job->has_duplicates});
}

/* Pieces shrink with the array, since even a few elements are worth sharing if the comparator is slow. */
static size_t piece_length(size_t count, size_t pieces_per_worker, size_t least, size_t most) {
  if (filch_member_with_thieves() == NULL) return most;
  size_t workers = filch_worker_count();
  if (filch_is_profiling()) {
    filch_observe_demand();
    filch_mark_site_automatic((filch_site_key){.kind = FILCH_SITE_TASK, .function = (uintptr_t)sort_range});
    filch_mark_site_automatic((filch_site_key){.kind = FILCH_SITE_TASK, .function = (uintptr_t)merge_runs});
    if (workers < PROFILED_WORKERS) workers = PROFILED_WORKERS;
  }
  return filch_clamp(count / (pieces_per_worker * workers), least, most);
}

static void sort_with_spare(filch_ordering ordering, void *elements, void *spare, size_t count) {
  const sorter self = {.ordering = ordering,
                       .kernel = filch_sort_kernel_for(ordering.size),
                       .block_length = piece_length(count, FILCH_SORT_BLOCKS_PER_WORKER, FILCH_SORT_SMALLEST_BLOCK,
                                                    FILCH_SORT_LARGEST_BLOCK),
                       .merge_length = piece_length(count, FILCH_SORT_MERGES_PER_WORKER, FILCH_SORT_SMALLEST_MERGE,
                                                    FILCH_SORT_LARGEST_MERGE)};
  /* The new scope gives thieves the caller's floating-point mode. */
  filch_context_run(filch_context_get(), sort_range, &(sort_job){&self, elements, spare, count, false, false});
}

/* ---- Large elements ---- */

static int compare_pointees(const void *left, const void *right, void *context) {
  const filch_ordering *const ordering = context;
  return ordering->compare(*(char *const *)left, *(char *const *)right, ordering->context);
}

static filch_status sort_through_pointers(filch_ordering ordering, char *elements, size_t count) {
  const size_t chain_length = piece_length(count, FILCH_SORT_CHAINS_PER_WORKER, FILCH_SORT_SHORTEST_CHAIN, count);
  size_t spacing = 1;
  while (spacing < chain_length) spacing *= 2;
  char **const pointers = malloc(2 * count * sizeof *pointers + filch_divide_up(count, spacing) * ordering.size);
  if (pointers == NULL) return FILCH_NO_MEMORY;
  for (size_t i = 0; i < count; i++) pointers[i] = elements + i * ordering.size;
  sort_with_spare((filch_ordering){compare_pointees, &ordering, sizeof *pointers}, pointers, pointers + count, count);
  filch_permutation_apply(&(filch_permutation){.elements = elements,
                                               .count = count,
                                               .size = ordering.size,
                                               .sources = pointers,
                                               .spacing = spacing,
                                               .saved = (char *)(pointers + 2 * count)});
  free(pointers);
  return FILCH_OK;
}

/* ---- Input that is in order already ---- */

typedef struct ordered_array {
  filch_ordering ordering;
  const char *elements;
} ordered_array;

static int is_descent(size_t index, void *context) {
  const ordered_array *const array = context;
  const char *const element = array->elements + index * array->ordering.size;
  return filch_is_after(&array->ordering, element - array->ordering.size, element);
}

static bool is_sorted(filch_ordering ordering, const void *elements, size_t count) {
  ordered_array array = {ordering, elements};
  return filch_parallel_try(1, count, FILCH_AUTO_GRAIN, is_descent, &array, NULL, NULL) == FILCH_OK;
}

filch_status filch_parallel_sort(void *elements, size_t count, size_t size, filch_compare compare, void *context) {
  if (compare == NULL || (elements == NULL && count > 0)) return FILCH_NULL_ARGUMENT;
  if (count < 2 || size == 0) return FILCH_OK;
  if (count > PTRDIFF_MAX / size) return FILCH_NO_MEMORY;
  const filch_ordering ordering = {.compare = compare, .context = context, .size = size};
  if (is_sorted(ordering, elements, count)) return FILCH_OK;
  if (size > FILCH_LARGEST_MOVED_ELEMENT) return sort_through_pointers(ordering, elements, count);

  _Alignas(FILCH_LARGEST_MOVED_ELEMENT) char on_stack[STACK_BYTES];
  char *const spare = count * size <= sizeof on_stack ? on_stack : filch_allocate_accumulators(count, size);
  if (spare == NULL) return FILCH_NO_MEMORY;
  sort_with_spare(ordering, elements, spare, count);
  if (spare != on_stack) free(spare);
  return FILCH_OK;
}
