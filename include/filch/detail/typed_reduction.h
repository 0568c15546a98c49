/* The expansion of FILCH_REDUCTION, and the order of its arithmetic.
 *
 * A range is cut into blocks, whose length depends only on the range's. Each block is folded to one value, and then the
 * blocks' values are folded in the same way. A fold deals its values in turn to eight lanes, so that it vectorises.
 *
 * Where and when a value is computed does not affect that order. So the library runs an ordinary automatic loop that
 * saves the values of blocks, or of single indices, in an array, and then folds the array.
 *
 * The body is never inlined at a call of filch_reduce. With constant indices the compiler would evaluate it, and might
 * round differently from the code that runs on other calls.
 *
 * For a body named f, the macro defines a frame as FILCH_LOOP does, the three steps of filch_detail_reduction, and:
 *
 *   filch_fold_block_of_f  Folds one block, with f inlined.
 *   filch_block_at_of_f    The same, for a block that the range's end may cut short.
 *   filch_fold_alone_of_f  Folds a range of several blocks on the caller, with no array.
 *   filch_fold_range_of_f  Offers a range to the library, unless it is a trivial inner one, and otherwise folds it.
 *   filch_reduce_of_f      Fills a frame, and adds the starting value.
 */
#ifndef FILCH_DETAIL_TYPED_REDUCTION_H
#define FILCH_DETAIL_TYPED_REDUCTION_H

#include <filch/detail/typed_loop.h>

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): these arguments are types, declarators
 * and statements, and the parameters' types are the user's. */

FILCH_DETAIL_BEGIN_C

/* What the library needs of a reduction. `first` is an offset from the frame's index, and no count is 0. */
typedef struct filch_detail_reduction {
  size_t size; /* Of a value. */
  void (*save_items)(const void *frame, size_t first, size_t count, void *values);
  /* Saves one value for each block of so many indices. The last block may be shorter. */
  void (*save_blocks)(const void *frame, size_t first, size_t count, size_t block, void *values);
  void (*fold_saved)(const void *values, size_t count, void *result);
} filch_detail_reduction;

/* Folds the offsets below `count`. False, having called nothing, if the caller is to do that alone: because no other
 * thread would help, or there is no memory. `function` is the user's body, which names the loop. `trivial_count`
 * belongs to the body and the thread: it is set to `count` if this call is not worth sharing, and otherwise to 0. */
#ifdef FILCH_DETAIL_RACES
#define filch_detail_reduce(steps, frame, count, result, function, trivial_count)                      \
  filch_detail_races_reduce(FILCH_DETAIL_CONVERT(intmax_t, (frame)->filch_first), count, steps, frame, \
                            sizeof *(frame), result)
#define filch_detail_is_unwatched() false
#elif !defined(FILCH_SERIAL)
FILCH_DETAIL_API bool filch_detail_reduce(const filch_detail_reduction *steps, const void *frame, size_t count,
                                          void *result, uintptr_t function,
                                          size_t *trivial_count) FILCH_DETAIL_NOEXCEPT;

/* Whether no thread can be waiting for work from this one: it has tasks that no thief has asked for, or no thieves. */
FILCH_DETAIL_INLINE bool filch_detail_is_unwatched(void) {
  return FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.bottom) >
             FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.pop_limit) ||
         FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.demand_limit) == INT64_MIN;
}
#else
#define filch_detail_reduce(steps, frame, count, result, function, trivial_count) ((void)(steps), false)
#define filch_detail_is_unwatched() true
#endif

/* A brief inner loop is timed once in so many calls. */
#define FILCH_DETAIL_UNTIMED_CALLS 64

#define FILCH_DETAIL_LANES 8

/* A range of up to this length is one block. */
#define FILCH_DETAIL_SHORT_RANGE 256

/* The logarithm of a longer range's block length: enough to hide a block's cost, and at least about the square root. */
FILCH_DETAIL_INLINE uint32_t filch_detail_block_shift(size_t count) {
  const uint32_t bits = FILCH_DETAIL_CONVERT(uint32_t, 64 - __builtin_clzll(count - 1));
  if (bits > 16) return bits / 2;
  return bits > 12 ? 7 : 6;
}

FILCH_DETAIL_END_C

/* FILCH_DETAIL_SLOT(type) holds a value that has not been set yet. In C++ the type needs no default constructor.
 * FILCH_DETAIL_SUM adds integers without sign, so that they wrap. */
#ifdef __cplusplus
extern "C++" {
template <typename Type>
union filch_detail_slot_for {
  Type filch_value;
  filch_detail_slot_for() {} /* NOLINT(modernize-use-equals-default): the default one may be deleted. */
};
template <typename Type>
FILCH_DETAIL_INLINE Type filch_detail_sum(Type left, Type right) {
  if constexpr (std::is_integral_v<Type>) {
    using wide = std::common_type_t<Type, uintmax_t>;
    return static_cast<Type>(static_cast<wide>(left) + static_cast<wide>(right));
  } else {
    return left + right;
  }
}
}
#define FILCH_DETAIL_SLOT(type) filch_detail_slot_for<type>
#define FILCH_DETAIL_SUM(left, right) filch_detail_sum(left, right)
#else
#define FILCH_DETAIL_SLOT(type) \
  struct {                      \
    type filch_value;           \
  }
#define FILCH_DETAIL_SUM(left, right) ((__typeof__(left))(FILCH_DETAIL_WIDEN(left) + FILCH_DETAIL_WIDEN(right)))
#endif

/* gcc would fuse a body's last multiplication with the sum when it folds at once, but not when it saves the product.
 * The result would then depend on the schedule. So gcc may fuse nothing, which only a function of its own can say.
 * clang fuses only within one expression, and so alike everywhere. */
#if !defined(__clang__) && (defined(__FP_FAST_FMA) || defined(__FP_FAST_FMAF))
#define FILCH_DETAIL_EXACT_KERNEL FILCH_DETAIL_KERNEL __attribute__((optimize("fp-contract=off")))
#else
#define FILCH_DETAIL_EXACT_KERNEL FILCH_DETAIL_KERNEL
#endif

/* clang vectorises a plain loop over integers, which it may reorder, but not their lanes. At -O3, gcc would jam two
 * rows of lanes into one turn of their loop, and pass the lanes to the last row through memory. */
#ifdef __clang__
#define FILCH_DETAIL_HAS_LANES(value) (__builtin_classify_type(value) > 4)
#define FILCH_DETAIL_KEEP_LOOP
#else
#define FILCH_DETAIL_HAS_LANES(value) true
#define FILCH_DETAIL_KEEP_LOOP __asm__ volatile("");
#endif

/* The analyser follows only the first few turns of a loop, and would take the later elements for unset. */
#ifdef __clang_analyzer__
#define FILCH_DETAIL_WILL_BE_SET(array) __builtin_memset(FILCH_DETAIL_WRITABLE(array), 0, sizeof array);
#else
#define FILCH_DETAIL_WILL_BE_SET(array)
#endif

/* Folds `filch_length` values, and puts `keep` before the result. The expression `item` gives the value that is
 * `filch_lane` places past a cursor, and `advance(name, places)` moves that cursor. Values that do not fill a row of
 * lanes come last, in order. */
#define FILCH_DETAIL_FOLD(name, keep, item, advance)                                                                 \
  {                                                                                                                  \
    filch_slot_of_##name filch_lanes[FILCH_DETAIL_LANES];                                                            \
    filch_slot_of_##name filch_total;                                                                                \
    FILCH_DETAIL_WILL_BE_SET(filch_lanes)                                                                            \
    if (FILCH_DETAIL_HAS_LANES(filch_total.filch_value) && filch_length >= FILCH_DETAIL_LANES) {                     \
      FILCH_DETAIL_EACH_LANE(name, advance, filch_lanes[filch_lane].filch_value = item)                              \
      size_t filch_rows = filch_length / FILCH_DETAIL_LANES - 1;                                                     \
      filch_length %= FILCH_DETAIL_LANES;                                                                            \
      if (filch_rows == 0) { /* With a copy of the last step here, gcc keeps the other case's lanes in registers. */ \
        FILCH_DETAIL_JOIN_LANES(name)                                                                                \
      } else {                                                                                                       \
        do {                                                                                                         \
          FILCH_DETAIL_KEEP_LOOP                                                                                     \
          FILCH_DETAIL_EACH_LANE(name, advance,                                                                      \
                                 filch_lanes[filch_lane].filch_value =                                               \
                                     filch_combine_of_##name(filch_lanes[filch_lane].filch_value, item))             \
        } while (--filch_rows > 0);                                                                                  \
        FILCH_DETAIL_JOIN_LANES(name)                                                                                \
      }                                                                                                              \
    } else {                                                                                                         \
      const size_t filch_lane = 0;                                                                                   \
      filch_total.filch_value = item;                                                                                \
      advance(name, 1);                                                                                              \
      filch_length--;                                                                                                \
    }                                                                                                                \
    for (; filch_length > 0; filch_length--) {                                                                       \
      const size_t filch_lane = 0;                                                                                   \
      filch_total.filch_value = filch_combine_of_##name(filch_total.filch_value, item);                              \
      advance(name, 1);                                                                                              \
    }                                                                                                                \
    keep filch_total.filch_value;                                                                                    \
  }
/* clang-format off */
#define FILCH_DETAIL_EACH_LANE(name, advance, statement)                                \
  advance##_HINTS(name)                                                                 \
  for (size_t filch_lane = 0; filch_lane < FILCH_DETAIL_LANES; filch_lane++) statement; \
  advance(name, FILCH_DETAIL_LANES);
/* clang-format on */
#define FILCH_DETAIL_JOIN_LANES(name) \
  FILCH_DETAIL_HALVE_LANES(name, 4)   \
  FILCH_DETAIL_HALVE_LANES(name, 2)   \
  filch_total.filch_value = filch_combine_of_##name(filch_lanes[0].filch_value, filch_lanes[1].filch_value);
#define FILCH_DETAIL_HALVE_LANES(name, half)                                                                        \
  for (size_t filch_lane = 0; filch_lane < (half); filch_lane++) {                                                  \
    filch_lanes[filch_lane].filch_value =                                                                           \
        filch_combine_of_##name(filch_lanes[filch_lane].filch_value, filch_lanes[filch_lane + (half)].filch_value); \
  }

/* The two kinds of cursor: an index, and a position in an array or among the blocks. Each has hints for a row's loop.
 */
#define FILCH_DETAIL_BY_INDEX(name, places) filch_next = FILCH_DETAIL_STEP(name, filch_next, places)
#define FILCH_DETAIL_BY_INDEX_HINTS(name) \
  FILCH_DETAIL_ASSUME_ROOM(name, filch_next, FILCH_DETAIL_LANES) FILCH_DETAIL_INDEPENDENT FILCH_DETAIL_UNROLLED
#define FILCH_DETAIL_BY_POSITION(name, places) filch_position += (places)
#define FILCH_DETAIL_BY_POSITION_HINTS(name) FILCH_DETAIL_INDEPENDENT FILCH_DETAIL_UNROLLED

#define FILCH_DETAIL_FOLD_INDICES(name, keep)                                                                        \
  FILCH_DETAIL_FOLD(name, keep, filch_call_of_##name(FILCH_DETAIL_STEP(name, filch_next, filch_lane), &filch_frame), \
                    FILCH_DETAIL_BY_INDEX)

#define FILCH_DETAIL_DEFINE_STEPS(name)                                                                             \
  FILCH_DETAIL_EXACT_KERNEL void filch_save_items_of_##name(                                                        \
      const void *filch_context, size_t filch_first, size_t filch_count, void *filch_array) FILCH_DETAIL_NOEXCEPT { \
    FILCH_DETAIL_OPEN_FRAME(name, filch_context, filch_first);                                                      \
    filch_value_of_##name *const filch_values = FILCH_DETAIL_CONVERT(filch_value_of_##name *, filch_array);         \
    FILCH_DETAIL_CALL_EACH(name, filch_values[filch_done + filch_lane] =)                                           \
  }                                                                                                                 \
  FILCH_DETAIL_EXACT_KERNEL filch_value_of_##name filch_fold_block_of_##name(                                       \
      const void *filch_context, size_t filch_first, size_t filch_length) FILCH_DETAIL_NOEXCEPT {                   \
    FILCH_DETAIL_OPEN_FRAME(name, filch_context, filch_first);                                                      \
    FILCH_DETAIL_FOLD_INDICES(name, return )                                                                        \
  }                                                                                                                 \
  FILCH_DETAIL_EXACT_KERNEL void filch_save_blocks_of_##name(                                                       \
      const void *filch_context, size_t filch_first, size_t filch_count, size_t filch_block, void *filch_array)     \
      FILCH_DETAIL_NOEXCEPT {                                                                                       \
    FILCH_DETAIL_OPEN_FRAME(name, filch_context, filch_first);                                                      \
    filch_value_of_##name *filch_values = FILCH_DETAIL_CONVERT(filch_value_of_##name *, filch_array);               \
    do {                                                                                                            \
      size_t filch_length = filch_count < filch_block ? filch_count : filch_block;                                  \
      filch_count -= filch_length;                                                                                  \
      FILCH_DETAIL_FOLD_INDICES(name, *filch_values++ =)                                                            \
    } while (filch_count > 0);                                                                                      \
  }                                                                                                                 \
  FILCH_DETAIL_EXACT_KERNEL void filch_fold_saved_of_##name(const void *filch_array, size_t filch_length,           \
                                                            void *filch_result) FILCH_DETAIL_NOEXCEPT {             \
    const filch_value_of_##name *filch_position = FILCH_DETAIL_CONVERT(const filch_value_of_##name *, filch_array); \
    FILCH_DETAIL_FOLD(name, *FILCH_DETAIL_CONVERT(filch_value_of_##name *, filch_result) =,                         \
                      filch_position[filch_lane], FILCH_DETAIL_BY_POSITION)                                         \
  }

#define FILCH_DETAIL_DEFINE_FOLD_ALONE(name)                                                                          \
  FILCH_DETAIL_INLINE filch_value_of_##name filch_block_at_of_##name(const void *filch_context, size_t filch_first,   \
                                                                     size_t filch_end, size_t filch_block) {          \
    return filch_fold_block_of_##name(filch_context, filch_first,                                                     \
                                      filch_end - filch_first < filch_block ? filch_end - filch_first : filch_block); \
  }                                                                                                                   \
  FILCH_DETAIL_EXACT_KERNEL filch_value_of_##name filch_fold_alone_of_##name(                                         \
      const void *filch_context, size_t filch_count) FILCH_DETAIL_NOEXCEPT {                                          \
    const size_t filch_block = FILCH_DETAIL_CONVERT(size_t, 1) << filch_detail_block_shift(filch_count);              \
    size_t filch_length = (filch_count - 1) / filch_block + 1;                                                        \
    size_t filch_position = 0;                                                                                        \
    FILCH_DETAIL_FOLD(name, return,                                                                                   \
                      filch_block_at_of_##name(filch_context, (filch_position + filch_lane) * filch_block,            \
                                               filch_count, filch_block),                                             \
                      FILCH_DETAIL_BY_POSITION)                                                                       \
  }

/* The checked build watches what the header calls, as it does what the library calls. */
#if defined(FILCH_CHECKED) && !defined(FILCH_SERIAL)
#define FILCH_DETAIL_CHECK_THIS_CALL FILCH_DETAIL_OPEN_CALL(filch_detail_check_call())
#else
#define FILCH_DETAIL_CHECK_THIS_CALL
#endif

#define FILCH_DETAIL_DEFINE_REDUCTION(type, name, combine, index, fields, types, parameters, names, in_frame)        \
  typedef FILCH_DETAIL_VALUE(type) filch_value_of_##name;                                                            \
  FILCH_DETAIL_DEFINE_FRAME(filch_value_of_##name, return, name, index, fields, types, in_frame)                     \
  typedef FILCH_DETAIL_SLOT(filch_value_of_##name) filch_slot_of_##name;                                             \
  FILCH_DETAIL_WRAPPER filch_value_of_##name filch_combine_of_##name(                                                \
      filch_value_of_##name filch_left, filch_value_of_##name filch_right) FILCH_DETAIL_NOEXCEPT {                   \
    return combine(filch_left, filch_right);                                                                         \
  }                                                                                                                  \
  FILCH_DETAIL_DEFINE_STEPS(name)                                                                                    \
  FILCH_DETAIL_DEFINE_FOLD_ALONE(name)                                                                               \
  FILCH_DETAIL_INLINE filch_value_of_##name filch_fold_range_of_##name(                                              \
      const struct filch_frame_of_##name *filch_frame, size_t filch_count) {                                         \
    static const filch_detail_reduction filch_steps = {sizeof(filch_value_of_##name), filch_save_items_of_##name,    \
                                                       filch_save_blocks_of_##name, filch_fold_saved_of_##name};     \
    static __thread size_t filch_trivial_count;                                                                      \
    static __thread uint32_t filch_calls;                                                                            \
    const bool filch_is_alone = FILCH_DETAIL_LIKELY(                                                                 \
        !FILCH_DETAIL_PARALLEL || (filch_count <= filch_trivial_count &&                                             \
                                   ++filch_calls % FILCH_DETAIL_UNTIMED_CALLS != 0 && filch_detail_is_unwatched())); \
    FILCH_DETAIL_CHECK_THIS_CALL                                                                                     \
    const struct filch_frame_of_##name filch_copy = *filch_frame; /* The original can stay in registers. */          \
    filch_slot_of_##name filch_result;                                                                               \
    if (!filch_is_alone && filch_detail_reduce(&filch_steps, &filch_copy, filch_count, &filch_result.filch_value,    \
                                               FILCH_DETAIL_CAST(uintptr_t, &name), &filch_trivial_count)) {         \
      return filch_result.filch_value;                                                                               \
    }                                                                                                                \
    return filch_count > FILCH_DETAIL_SHORT_RANGE ? filch_fold_alone_of_##name(&filch_copy, filch_count)             \
                                                  : filch_fold_block_of_##name(&filch_copy, 0, filch_count);         \
  }                                                                                                                  \
  FILCH_DETAIL_INLINE filch_value_of_##name filch_reduce_of_##name(                                                  \
      filch_index_of_##name filch_begin, filch_index_of_##name filch_end,                                            \
      filch_value_of_##name filch_start FILCH_DETAIL_SPREAD parameters) {                                            \
    FILCH_DETAIL_FOR_RANGE(                                                                                          \
        name, const struct filch_frame_of_##name filch_frame = {filch_begin FILCH_DETAIL_SPREAD names};              \
        filch_start = filch_combine_of_##name(filch_start, filch_fold_range_of_##name(&filch_frame, filch_count));)  \
    return filch_start;                                                                                              \
  }                                                                                                                  \
  struct filch_frame_of_##name /* Takes the semicolon. */

/* NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter) */

#endif
