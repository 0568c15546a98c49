/* The expansion of FILCH_LOOP, and the parts that FILCH_REDUCTION shares. For a body named f, it defines:
 *
 *   struct filch_frame_of_f    The range's first index and the arguments. The library sees only offsets from that
 * index. filch_call_of_f            Calls f with an index and a frame's arguments. filch_chunk_of_f           Runs a
 * range of offsets, with f inlined. filch_for_with_grain_of_f  Fills a frame, and hands the loop to the library.
 *   filch_for_of_f             The same, with the automatic grain.
 */
#ifndef FILCH_DETAIL_TYPED_LOOP_H
#define FILCH_DETAIL_TYPED_LOOP_H

#include <filch/detail/typed_task.h>
#include <filch/loop.h>

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter): these arguments are types, declarators
 * and statements, and the parameters' types are the user's. */

FILCH_DETAIL_BEGIN_C

/* Runs the offsets below `count`, which is not 0. `function` is the user's body, which names the loop. */
#ifdef FILCH_DETAIL_RACES
#define filch_detail_for(count, grain, chunk, frame, function) \
  ((void)(grain),                                              \
   filch_detail_races_for(FILCH_DETAIL_CONVERT(intmax_t, (frame)->filch_first), count, chunk, frame, sizeof *(frame)))
#elif !defined(FILCH_SERIAL)
FILCH_DETAIL_API void filch_detail_for(size_t count, size_t grain, filch_loop_body chunk, void *frame,
                                       uintptr_t function) FILCH_DETAIL_NOEXCEPT;
#else
#define filch_detail_for(count, grain, chunk, frame, function) ((void)(grain), chunk(0, count, frame))
#endif

FILCH_DETAIL_END_C

/* ---- Lists ---- */

/* Given (index type, argument types...), applies a macro to each argument's type and name, from filch_1 to filch_11. */
#define FILCH_DETAIL_THIRTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, thirteenth, ...) thirteenth
#define FILCH_DETAIL_MAP(macro, ...)                                                                                   \
  FILCH_DETAIL_PASTE(FILCH_DETAIL_MAP_, FILCH_DETAIL_THIRTEENTH(__VA_ARGS__, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)) \
  (macro, __VA_ARGS__)
#define FILCH_DETAIL_MAP_0(M, n)
#define FILCH_DETAIL_MAP_1(M, n, a) M(a, filch_1)
#define FILCH_DETAIL_MAP_2(M, n, a, b) FILCH_DETAIL_MAP_1(M, n, a) M(b, filch_2)
#define FILCH_DETAIL_MAP_3(M, n, a, b, c) FILCH_DETAIL_MAP_2(M, n, a, b) M(c, filch_3)
#define FILCH_DETAIL_MAP_4(M, n, a, b, c, d) FILCH_DETAIL_MAP_3(M, n, a, b, c) M(d, filch_4)
#define FILCH_DETAIL_MAP_5(M, n, a, b, c, d, e) FILCH_DETAIL_MAP_4(M, n, a, b, c, d) M(e, filch_5)
#define FILCH_DETAIL_MAP_6(M, n, a, b, c, d, e, f) FILCH_DETAIL_MAP_5(M, n, a, b, c, d, e) M(f, filch_6)
#define FILCH_DETAIL_MAP_7(M, n, a, b, c, d, e, f, g) FILCH_DETAIL_MAP_6(M, n, a, b, c, d, e, f) M(g, filch_7)
#define FILCH_DETAIL_MAP_8(M, n, a, b, c, d, e, f, g, h) FILCH_DETAIL_MAP_7(M, n, a, b, c, d, e, f, g) M(h, filch_8)
#define FILCH_DETAIL_MAP_9(M, n, a, b, c, d, e, f, g, h, i) \
  FILCH_DETAIL_MAP_8(M, n, a, b, c, d, e, f, g, h) M(i, filch_9)
#define FILCH_DETAIL_MAP_10(M, n, a, b, c, d, e, f, g, h, i, j) \
  FILCH_DETAIL_MAP_9(M, n, a, b, c, d, e, f, g, h, i) M(j, filch_10)
#define FILCH_DETAIL_MAP_11(M, n, a, b, c, d, e, f, g, h, i, j, k) \
  FILCH_DETAIL_MAP_10(M, n, a, b, c, d, e, f, g, h, i, j) M(k, filch_11)

#define FILCH_DETAIL_SPREAD(...) __VA_ARGS__
#define FILCH_DETAIL_APPLY(macro, ...) macro(__VA_ARGS__)
#define FILCH_DETAIL_NEXT_IN_FRAME(type, name) , filch_frame->name

/* Calls `define` with the items of `head`, the index's type, and the frame's fields. Then come four lists of the
 * arguments, each in parentheses and with a leading comma: their types, parameters, names, and places in a frame. */
#define FILCH_DETAIL_WITH_LISTS(define, head, ...)                                         \
  FILCH_DETAIL_APPLY(define, FILCH_DETAIL_SPREAD head, FILCH_DETAIL_FIRST(__VA_ARGS__, ~), \
                     FILCH_DETAIL_MAP(FILCH_DETAIL_FIELD, __VA_ARGS__),                    \
                     (FILCH_DETAIL_MAP(FILCH_DETAIL_NEXT_TYPE, __VA_ARGS__)),              \
                     (FILCH_DETAIL_MAP(FILCH_DETAIL_NEXT_PARAMETER, __VA_ARGS__)),         \
                     (FILCH_DETAIL_MAP(FILCH_DETAIL_NEXT_NAME, __VA_ARGS__)),              \
                     (FILCH_DETAIL_MAP(FILCH_DETAIL_NEXT_IN_FRAME, __VA_ARGS__)))

/* ---- Indices ---- */

#ifdef __cplusplus
#define FILCH_DETAIL_ASSERT_INTEGER(type, message) static_assert(std::is_integral_v<type>, message)
#else
/* Classes 1 to 4 are integers, characters, enumerations and booleans. */
#define FILCH_DETAIL_ASSERT_INTEGER(type, message) \
  _Static_assert(__extension__(__builtin_classify_type((type)0) <= 4), message)
#endif

/* The value in a type in which the distance between any two indices can be taken without overflow. */
#define FILCH_DETAIL_WIDEN(value) FILCH_DETAIL_CONVERT(FILCH_DETAIL_WIDE(value), value)
#define FILCH_DETAIL_WIDE(value) \
  __typeof__(FILCH_DETAIL_CONVERT(FILCH_DETAIL_VALUE(__typeof__(value)), 0) + UINTMAX_C(0))

/* The index that lies so far beyond another. Sums in the index's own type let compilers see consecutive addresses, so
 * FILCH_DETAIL_STEP is for the inner loops; but only FILCH_DETAIL_LEAP can cross more than half of a signed type. */
#define FILCH_DETAIL_STEP(name, index, offset) \
  FILCH_DETAIL_CONVERT(filch_index_of_##name, (index) + FILCH_DETAIL_CONVERT(filch_index_of_##name, offset))
#define FILCH_DETAIL_LEAP(name, index, offset) \
  FILCH_DETAIL_CONVERT(filch_index_of_##name, FILCH_DETAIL_WIDEN(index) + (offset))

/* gcc vectorises a narrow unsigned index only if it is told that the next few do not wrap. */
#define FILCH_DETAIL_ASSUME_ROOM(name, index, room)                \
  filch_detail_assume_room(FILCH_DETAIL_CONVERT(uintmax_t, index), \
                           FILCH_DETAIL_CONVERT(uintmax_t, FILCH_DETAIL_CONVERT(filch_index_of_##name, -1)), room);

/* `minus_one` is the greatest value of an unsigned type, and UINTMAX_MAX for a signed type. */
FILCH_DETAIL_INLINE void filch_detail_assume_room(uintmax_t index, uintmax_t minus_one, uintmax_t room) {
  if (minus_one < SIZE_MAX && index > minus_one - room) __builtin_unreachable();
}

/* Runs the statements with `filch_count` set to the length of the range from `filch_begin` to `filch_end`, unless that
 * is empty. If the index is wider than size_t, a longer range goes in several turns. */
#define FILCH_DETAIL_FOR_RANGE(name, ...)                                                                              \
  while (filch_begin < filch_end) {                                                                                    \
    const FILCH_DETAIL_WIDE(filch_end) filch_length = FILCH_DETAIL_WIDEN(filch_end) - FILCH_DETAIL_WIDEN(filch_begin); \
    const size_t filch_count = filch_length < SIZE_MAX ? FILCH_DETAIL_CONVERT(size_t, filch_length) : SIZE_MAX;        \
    __VA_ARGS__                                                                                                        \
    if (sizeof(filch_end) <= sizeof(size_t)) break;                                                                    \
    filch_begin = FILCH_DETAIL_LEAP(name, filch_begin, filch_count);                                                   \
  }

/* ---- Vectorising ----
 *
 * At -O2, gcc vectorises only a loop that needs no remainder and no test for overlapping arrays. So it gets strips of a
 * fixed length, marked as independent. clang does better with a plain loop and its own tests for overlap. Its mark,
 * vectorize(assume_safety), makes the iterations of a vector share the body's local arrays, which gives wrong results.
 */
#ifdef __clang__
#define FILCH_DETAIL_USES_STRIPS false
#define FILCH_DETAIL_INDEPENDENT
#define FILCH_DETAIL_UNROLLED
#else
#define FILCH_DETAIL_USES_STRIPS true
#define FILCH_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
/* Unrolling by the strip's whole length would come before vectorising, and lose the mark. */
#define FILCH_DETAIL_UNROLLED _Pragma("GCC unroll 4")
#endif
#define FILCH_DETAIL_STRIP 16

/* The body is inlined into a kernel, however large it is. clang flattens only one level, so wrappers are marked too. */
#define FILCH_DETAIL_WRAPPER FILCH_DETAIL_INLINE __attribute__((flatten))
#define FILCH_DETAIL_KERNEL static __attribute__((flatten, noinline, unused))

/* Gives a kernel its own copy of the frame, which no store in the body can change, and the index at an offset. */
#define FILCH_DETAIL_OPEN_FRAME(name, pointer, offset)                      \
  const struct filch_frame_of_##name filch_frame =                          \
      *FILCH_DETAIL_CONVERT(const struct filch_frame_of_##name *, pointer); \
  filch_index_of_##name filch_next = FILCH_DETAIL_LEAP(name, filch_frame.filch_first, offset)

/* Calls the body for `filch_count` indices from `filch_next` on. `keep` comes before each call, and may use the call's
 * position, `filch_done + filch_lane`. */
#define FILCH_DETAIL_CALL_EACH(name, keep)                                                                      \
  size_t filch_done = 0;                                                                                        \
  for (; FILCH_DETAIL_USES_STRIPS && filch_count - filch_done >= FILCH_DETAIL_STRIP;                            \
       filch_done += FILCH_DETAIL_STRIP) {                                                                      \
    FILCH_DETAIL_ASSUME_ROOM(name, filch_next, FILCH_DETAIL_STRIP)                                              \
    FILCH_DETAIL_INDEPENDENT FILCH_DETAIL_UNROLLED for (size_t filch_lane = 0; filch_lane < FILCH_DETAIL_STRIP; \
                                                        filch_lane++) {                                         \
      keep filch_call_of_##name(FILCH_DETAIL_STEP(name, filch_next, filch_lane), &filch_frame);                 \
    }                                                                                                           \
    filch_next = FILCH_DETAIL_STEP(name, filch_next, FILCH_DETAIL_STRIP);                                       \
  }                                                                                                             \
  const filch_index_of_##name filch_last = FILCH_DETAIL_LEAP(name, filch_next, filch_count - filch_done);       \
  for (size_t filch_lane = 0; filch_next < filch_last; filch_lane++) {                                          \
    keep filch_call_of_##name(filch_next, &filch_frame);                                                        \
    filch_next = FILCH_DETAIL_STEP(name, filch_next, 1);                                                        \
    (void)filch_lane;                                                                                           \
  }

/* ---- The definitions ---- */

/* The assertions come first, so that a wrong list of types is the first error. `keep` is `return`, or nothing. */
#define FILCH_DETAIL_DEFINE_FRAME(type, keep, name, index, fields, types, in_frame)                 \
  typedef FILCH_DETAIL_VALUE(index) filch_index_of_##name;                                          \
  FILCH_DETAIL_ASSERT_INTEGER(filch_index_of_##name, "the index of " #name " must be an integer");  \
  FILCH_DETAIL_ASSERT_TYPE(name, type(filch_index_of_##name FILCH_DETAIL_SPREAD types),             \
                           "the types listed for " #name " are not those of its function");         \
  struct filch_frame_of_##name {                                                                    \
    filch_index_of_##name filch_first;                                                              \
    fields                                                                                          \
  };                                                                                                \
  FILCH_DETAIL_WRAPPER type filch_call_of_##name(filch_index_of_##name filch_index,                 \
                                                 const struct filch_frame_of_##name *filch_frame) { \
    (void)filch_frame;                                                                              \
    keep name(filch_index FILCH_DETAIL_SPREAD in_frame);                                            \
  }

#define FILCH_DETAIL_DEFINE_LOOP(name, index, fields, types, parameters, names, in_frame)                            \
  FILCH_DETAIL_DEFINE_FRAME(void, , name, index, fields, types, in_frame)                                            \
  FILCH_DETAIL_KERNEL void filch_chunk_of_##name(size_t filch_begin, size_t filch_end, void *filch_context)          \
      FILCH_DETAIL_NOEXCEPT {                                                                                        \
    FILCH_DETAIL_OPEN_FRAME(name, filch_context, filch_begin);                                                       \
    const size_t filch_count = filch_end - filch_begin;                                                              \
    FILCH_DETAIL_CALL_EACH(name, )                                                                                   \
  }                                                                                                                  \
  FILCH_DETAIL_INLINE void filch_for_with_grain_of_##name(filch_index_of_##name filch_begin,                         \
                                                          filch_index_of_##name filch_end,                           \
                                                          size_t filch_grain FILCH_DETAIL_SPREAD parameters) {       \
    FILCH_DETAIL_FOR_RANGE(name, struct filch_frame_of_##name filch_frame = {filch_begin FILCH_DETAIL_SPREAD names}; \
                           filch_detail_for(filch_count, filch_grain, filch_chunk_of_##name, &filch_frame,           \
                                            FILCH_DETAIL_CAST(uintptr_t, &name));)                                   \
  }                                                                                                                  \
  FILCH_DETAIL_INLINE void filch_for_of_##name(filch_index_of_##name filch_begin,                                    \
                                               filch_index_of_##name filch_end FILCH_DETAIL_SPREAD parameters) {     \
    filch_for_with_grain_of_##name(filch_begin, filch_end, FILCH_AUTO_GRAIN FILCH_DETAIL_SPREAD names);              \
  }                                                                                                                  \
  struct filch_frame_of_##name /* Takes the semicolon. */

/* NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter) */

#endif
