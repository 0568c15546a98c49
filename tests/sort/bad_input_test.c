#include <stdatomic.h>

#include "tests/sort/expect_sorted.h"

static atomic_bool is_memory_gone;
static atomic_size_t comparisons;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
void *__real_malloc(size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_malloc(size_t size) { return is_memory_gone ? NULL : __real_malloc(size); }
void *__wrap_aligned_alloc(size_t alignment, size_t size) {
  return is_memory_gone ? NULL : __real_aligned_alloc(alignment, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void check_no_buffer(void *size) {
  records array = records_make(1000, *(const size_t *)size, RANDOM);
  const records original = records_make(array.count, array.size, RANDOM);
  cr_assert_eq(filch_parallel_sort(array.bytes, SIZE_MAX / array.size + 2, array.size, compare_keys, &array),
               FILCH_NO_MEMORY);
  cr_assert_eq(filch_parallel_sort(array.bytes, 2, SIZE_MAX, compare_keys, &array), FILCH_NO_MEMORY);
  is_memory_gone = true;
  const filch_status status = filch_parallel_sort(array.bytes, array.count, array.size, compare_keys, &array);
  is_memory_gone = false;
  cr_assert_eq(status, FILCH_NO_MEMORY);
  cr_assert_eq(memcmp(array.bytes, original.bytes, array.count * array.size), 0);
  free(array.bytes);
  free(original.bytes);
}

Test(bad_input, without_a_buffer_the_data_is_untouched) {
  run_on_workers(2, check_no_buffer, &(size_t){8});
  run_on_workers(2, check_no_buffer, &(size_t){500});
}

static int count_comparison(const void *left, const void *right, void *context) {
  comparisons++;
  return compare_keys(left, right, context);
}

static void check_sorted_without_buffer(void *unused) {
  (void)unused;
  static const size_t sizes[] = {4, 8, 100, 500};
  for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
    records array = records_make(5000, sizes[i / 2], i % 2 == 0 ? ASCENDING : ALL_EQUAL);
    const records original = records_make(array.count, array.size, i % 2 == 0 ? ASCENDING : ALL_EQUAL);
    comparisons = 0;
    is_memory_gone = true;
    const filch_status status = filch_parallel_sort(array.bytes, array.count, array.size, count_comparison, &array);
    is_memory_gone = false;
    cr_assert_eq(status, FILCH_OK);
    cr_assert_eq(comparisons, array.count - 1);
    cr_assert_eq(memcmp(array.bytes, original.bytes, array.count * array.size), 0);
    free(array.bytes);
    free(original.bytes);
  }
}

Test(bad_input, sorted_input_needs_no_buffer_and_one_comparison_an_element) {
  run_on_each_shape(1, check_sorted_without_buffer, NULL);
}

Test(bad_input, null_pointers_are_refused_unless_there_is_nothing_to_sort) {
  char bytes[2] = {0};
  cr_assert_eq(filch_parallel_sort(NULL, 2, 1, compare_keys, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_sort(bytes, 2, 1, NULL, NULL), FILCH_NULL_ARGUMENT);
  cr_assert_eq(filch_parallel_sort(NULL, 0, 1, compare_keys, NULL), FILCH_OK);
  cr_assert_eq(filch_parallel_sort(bytes, 2, 0, compare_keys, NULL), FILCH_OK);
}

typedef enum lie { ALWAYS_AFTER, COIN_TOSS, ALTERNATING, SELDOM, CYCLIC, LIE_COUNT } lie;

static lie current_lie;

/* It always reads both elements, so that a sanitiser sees a stray pointer. */
static int compare_falsely(const void *left, const void *right, void *context) {
  static _Thread_local uint64_t calls;
  const int truth = compare_keys(left, right, context);
  const uint64_t random = scramble(++calls);
  switch (current_lie) {
    case COIN_TOSS:
      return (int)(random % 3) - 1;
    case ALTERNATING:
      return (int)(calls % 2);
    case SELDOM:
      return random % 500 == 0 ? -truth : truth;
    case CYCLIC:
      return (truth % 3 + 4) % 3 - 1;
    default:
      return 1;
  }
}

/* The same for any order of the same elements. */
static uint64_t sum_of_hashes(const records *array) {
  uint64_t sum = 0;
  for (size_t i = 0; i < array->count; i++) {
    uint64_t hash = 0;
    for (size_t j = 0; j < array->size; j++) hash = hash * 257 + array->bytes[i * array->size + j];
    sum += scramble(hash);
  }
  return sum;
}

static void check_lies(void *unused) {
  (void)unused;
  static const size_t shapes[][2] = {{2, 8}, {3, 4}, {5, 8}, {33, 16}, {100, 5}, {999, 24}, {700, 200}, {20001, 8}};
  for (current_lie = 0; current_lie < LIE_COUNT; current_lie++) {
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
      records array = records_make(shapes[i][0], shapes[i][1], RANDOM);
      const uint64_t before = sum_of_hashes(&array);
      cr_assert_eq(filch_parallel_sort(array.bytes, array.count, array.size, compare_falsely, &array), FILCH_OK);
      cr_assert_eq(sum_of_hashes(&array), before, "lie %d lost some of %zu elements", (int)current_lie, array.count);
      free(array.bytes);
    }
  }
}

Test(bad_input, an_inconsistent_comparator_leaves_a_permutation) { run_on_each_shape(1, check_lies, NULL); }
