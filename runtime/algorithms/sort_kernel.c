#include "runtime/algorithms/sort_kernel.h"

#include <string.h>

/* With `size` a constant, each memcpy of an element becomes a move or two. */
#define SPECIALISED static inline __attribute__((always_inline))

/* From this many elements, it is worth two comparisons to learn that runs do not overlap. */
enum { LONG_MERGE = 32 };

static size_t bytes_between(const char *begin, const char *end) { return (size_t)(end - begin); }

static size_t shorter_run(const filch_runs *runs) {
  const size_t left = bytes_between(runs->left, runs->left_end);
  const size_t right = bytes_between(runs->right, runs->right_end);
  return left < right ? left : right;
}

const char *filch_find_cut(const filch_ordering *ordering, const char *run, size_t count, const char *pivot,
                           bool is_left_run) {
  while (count > 0) {
    const char *const probe = run + count / 2 * ordering->size;
    if (is_left_run ? !filch_is_after(ordering, probe, pivot) : filch_is_after(ordering, pivot, probe)) {
      run = probe + ordering->size;
      count -= count / 2 + 1;
    } else {
      count /= 2;
    }
  }
  return run;
}

static void concatenate(char *out, const char *first, const char *first_end, const char *second,
                        const char *second_end) {
  memcpy(out, first, bytes_between(first, first_end));
  memcpy(out + bytes_between(first, first_end), second, bytes_between(second, second_end));
}

/* All ones if `left` belongs after `right`, and otherwise zero. Choosing by a mask leaves no branch to mispredict,
 * whereas a compiler would turn `?:` into a branch. */
SPECIALISED ptrdiff_t mask_if_after(const filch_ordering *ordering, const char *left, const char *right) {
  return -(ptrdiff_t)filch_is_after(ordering, left, right);
}

SPECIALISED void take_first(const filch_ordering *ordering, filch_runs *runs, size_t size) {
  const ptrdiff_t takes_right = mask_if_after(ordering, runs->left, runs->right);
  memcpy(runs->out, runs->left + ((runs->right - runs->left) & takes_right), size);
  runs->out += size;
  runs->left += (ptrdiff_t)size & ~takes_right;
  runs->right += (ptrdiff_t)size & takes_right;
}

SPECIALISED void take_last(const filch_ordering *ordering, filch_runs *runs, char *out, size_t size) {
  const ptrdiff_t takes_left = mask_if_after(ordering, runs->left_end - size, runs->right_end - size);
  memcpy(out, runs->right_end - size + ((runs->left_end - runs->right_end) & takes_left), size);
  runs->left_end -= (ptrdiff_t)size & takes_left;
  runs->right_end -= (ptrdiff_t)size & ~takes_left;
}

__attribute__((noinline, cold)) static void merge_from_front(const filch_ordering *ordering, const filch_runs *whole) {
  filch_runs runs = *whole;
  while (shorter_run(&runs) > 0) take_first(ordering, &runs, ordering->size);
  concatenate(runs.out, runs.left, runs.left_end, runs.right, runs.right_end);
}

/* Merging from both ends at once gives the processor two comparisons to overlap. If the shorter run has n elements,
 * neither end can run off a run in n steps, so the steps test no bounds. An inconsistent comparator can make both ends
 * take the same element. The input is still intact then, so the merge starts again, from the front only. */
SPECIALISED void merge_from_both_ends(const filch_ordering *ordering, const filch_runs *whole, size_t size) {
  filch_runs runs = *whole;
  char *out_end = runs.out + bytes_between(runs.left, runs.left_end) + bytes_between(runs.right, runs.right_end);
  for (size_t unchecked_bytes = shorter_run(&runs); unchecked_bytes > 0; unchecked_bytes = shorter_run(&runs)) {
    for (const char *const stop = runs.out + unchecked_bytes; runs.out != stop;) {
      take_first(ordering, &runs, size);
      out_end -= size;
      take_last(ordering, &runs, out_end, size);
    }
    if (runs.left > runs.left_end || runs.right > runs.right_end) {
      merge_from_front(ordering, whole);
      return;
    }
  }
  if (runs.out != out_end) concatenate(runs.out, runs.left, runs.left_end, runs.right, runs.right_end);
}

/* If one run lies wholly before the other, copies both and returns true. Nearly sorted or reversed input mostly does.
 */
static bool joins_without_overlap(const filch_ordering *ordering, const filch_runs *runs) {
  if (!filch_is_after(ordering, runs->left_end - ordering->size, runs->right)) {
    concatenate(runs->out, runs->left, runs->left_end, runs->right, runs->right_end);
    return true;
  }
  if (!filch_is_after(ordering, runs->left, runs->right_end - ordering->size)) return false;
  concatenate(runs->out, runs->right, runs->right_end, runs->left, runs->left_end);
  return true;
}

SPECIALISED void merge(const filch_ordering *ordering, const filch_runs *runs, size_t size) {
  if (shorter_run(runs) < LONG_MERGE / 2 * size || !joins_without_overlap(ordering, runs)) {
    merge_from_both_ends(ordering, runs, size);
  }
}

/* `to` may be `from`. */
SPECIALISED void sort_pairs(const filch_ordering *ordering, const char *from, char *to, size_t bytes, size_t size) {
  size_t offset = 0;
  for (; bytes - offset >= 2 * size; offset += 2 * size) {
    const char *const pair = from + offset;
    const ptrdiff_t first = (ptrdiff_t)size & mask_if_after(ordering, pair, pair + size);
    char second[FILCH_LARGEST_MOVED_ELEMENT];
    memcpy(second, pair + size - first, size);
    memmove(to + offset, pair + first, size);
    memcpy(to + offset + size, second, size);
  }
  if (offset < bytes) memmove(to + offset, from + offset, size);
}

/* A bottom-up merge sort. Each pass moves the elements to the other array. The first pass, over pairs, can also work in
 * place, and does so if the last pass would otherwise end in the wrong array. */
SPECIALISED void sort(const filch_ordering *ordering, char *elements, char *spare, size_t count, bool ends_in_spare,
                      size_t size) {
  const size_t bytes = count * size;
  bool starts_in_spare = ends_in_spare;
  for (size_t width = 2; width < count; width *= 2) starts_in_spare = !starts_in_spare;
  char *from = starts_in_spare ? spare : elements;
  sort_pairs(ordering, elements, from, bytes, size);

  for (size_t width = 2 * size; width < bytes; width *= 2) {
    char *const to = from == spare ? elements : spare;
    for (size_t begin = 0; begin < bytes; begin += 2 * width) {
      const char *const middle = from + (bytes - begin > width ? begin + width : bytes);
      const char *const end = from + (bytes - begin > 2 * width ? begin + 2 * width : bytes);
      merge(ordering, &(filch_runs){from + begin, middle, middle, end, to + begin}, size);
    }
    from = to;
  }
}

#define DEFINE_KERNEL(name, size)                                                                                 \
  static void sort_##name(const filch_ordering *ordering, char *elements, char *spare, size_t count, bool ends) { \
    sort(ordering, elements, spare, count, ends, size);                                                           \
  }                                                                                                               \
  static void merge_##name(const filch_ordering *ordering, const filch_runs *runs) { merge(ordering, runs, size); }

DEFINE_KERNEL(4, 4)
DEFINE_KERNEL(8, 8)
DEFINE_KERNEL(12, 12)
DEFINE_KERNEL(16, 16)
DEFINE_KERNEL(24, 24)
DEFINE_KERNEL(32, 32)
DEFINE_KERNEL(any, ordering->size)

filch_sort_kernel filch_sort_kernel_for(size_t size) {
  switch (size) {
    case 4:
      return (filch_sort_kernel){sort_4, merge_4};
    case 8:
      return (filch_sort_kernel){sort_8, merge_8};
    case 12:
      return (filch_sort_kernel){sort_12, merge_12};
    case 16:
      return (filch_sort_kernel){sort_16, merge_16};
    case 24:
      return (filch_sort_kernel){sort_24, merge_24};
    case 32:
      return (filch_sort_kernel){sort_32, merge_32};
    default:
      return (filch_sort_kernel){sort_any, merge_any};
  }
}
