/* Seeded comparisons of typed loops and reductions with plain loops. Valid as both C11 and C++17. */
#include <filch/filch.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "tests/support/check.h"

enum { LONGEST = 70000, ROUNDS = 24 };

static uint64_t random_state = 1;

static size_t random_below(size_t bound) {
  random_state = random_state * UINT64_C(6364136223846793005) + 1442695040888963407U;
  return (size_t)(random_state >> 33) % bound;
}

/* Every magnitude is about as likely. */
static size_t random_length(size_t most) {
  const size_t length = random_below((size_t)2 << random_below(17));
  return length < most ? length : most;
}

static uint64_t scramble(uint64_t value) { return (value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) + 1; }

static uint8_t visits[LONGEST];

static void check_and_clear_visits(size_t length, uint8_t expected) {
  for (size_t i = 0; i < LONGEST; i++) CHECK(visits[i] == (i < length ? expected : 0));
  memset(visits, 0, length);
}

/* ---- Every index type: at each end, across the middle, and whole if it is narrow ---- */

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse, bugprone-sizeof-expression) */
#define DEFINE_INDEX_CHECK(name, type, lowest, highest)                                                      \
  static void visit_##name(type i, type first, uint8_t *counts) { counts[(uint64_t)i - (uint64_t)first]++; } \
  FILCH_LOOP(visit_##name, type, type, uint8_t *);                                                           \
  static uint64_t hash_##name(type i) { return scramble((uint64_t)i); }                                      \
  FILCH_REDUCTION(uint64_t, hash_##name, FILCH_SUM, type);                                                   \
  static void check_range_##name(uint64_t from, size_t length) {                                             \
    const type begin = (type)from;                                                                           \
    const type end = (type)(from + length);                                                                  \
    uint64_t expected = 100;                                                                                 \
    for (size_t i = 0; i < length; i++) expected += hash_##name((type)(from + i));                           \
    CHECK(filch_reduce(hash_##name, begin, end, 100) == expected);                                           \
    CHECK(filch_reduce(hash_##name, end, begin, 100) == 100);                                                \
    filch_for(visit_##name, begin, end, begin, visits);                                                      \
    filch_for_with_grain(visit_##name, begin, end, random_length(LONGEST), begin, visits);                   \
    filch_for(visit_##name, end, begin, begin, visits);                                                      \
    check_and_clear_visits(length, 2);                                                                       \
  }                                                                                                          \
  static void check_##name(void) {                                                                           \
    const uint64_t span = (uint64_t)(highest) - (uint64_t)(lowest);                                          \
    const size_t most = span < LONGEST ? (size_t)span : (size_t)LONGEST;                                     \
    for (int round = 0; round < ROUNDS; round++) {                                                           \
      const size_t length = round == 0 ? most : random_length(most);                                         \
      check_range_##name((uint64_t)(lowest), length);                                                        \
      check_range_##name((uint64_t)(highest)-length, length);                                                \
      check_range_##name((uint64_t)(lowest) + (span - length) / 2, length);                                  \
    }                                                                                                        \
  }

#define EACH_INDEX_TYPE(macro)                                                                                   \
  macro(boolean, bool, false, true) macro(plain_char, char, CHAR_MIN, CHAR_MAX)                                  \
      macro(signed_char, signed char, SCHAR_MIN, SCHAR_MAX) macro(unsigned_char, unsigned char, 0, UCHAR_MAX)    \
          macro(signed_short, short, SHRT_MIN, SHRT_MAX) macro(unsigned_short, unsigned short, 0, USHRT_MAX)     \
              macro(signed_int, int, INT_MIN, INT_MAX) macro(unsigned_int, unsigned, 0, UINT_MAX)                \
                  macro(signed_long, long, LONG_MIN, LONG_MAX) macro(unsigned_long, unsigned long, 0, ULONG_MAX) \
                      macro(signed_long_long, long long, LLONG_MIN, LLONG_MAX)                                   \
                          macro(unsigned_long_long, unsigned long long, 0, ULLONG_MAX)

EACH_INDEX_TYPE(DEFINE_INDEX_CHECK)
#define CALL_CHECK(name, ...) check_##name();

/* ---- 0 to 11 arguments, which must arrive in order ---- */

#define SPREAD(...) __VA_ARGS__
#define DEFINE_ARITY_CHECK(name, parameters, types, arguments, value)                     \
  static long weigh_##name(int i SPREAD parameters) { return i + (value); }               \
  FILCH_REDUCTION(long, weigh_##name, FILCH_MAXIMUM, int SPREAD types);                   \
  static void store_##name(int i SPREAD parameters) { visits[i + 3] = (uint8_t)(value); } \
  FILCH_LOOP(store_##name, int SPREAD types);                                             \
  static void check_##name(void) {                                                        \
    const int end = (int)random_length(LONGEST - 3);                                      \
    CHECK(APPLY(filch_reduce, weigh_##name, -3, end, LONG_MIN SPREAD arguments) ==        \
          weigh_##name(end - 1 SPREAD arguments));                                        \
    APPLY(filch_for, store_##name, -3, end SPREAD arguments);                             \
    check_and_clear_visits((size_t)end + 3, (uint8_t)weigh_##name(0 SPREAD arguments));   \
  }
#define APPLY(macro, ...) macro(__VA_ARGS__)

typedef struct pair {
  const char low;
  const double high;
} pair;
static const pair some_pair = {7, 9};
static const int some_array[2] = {0, 11};
static int thirteen(void) { return 13; }

#define EACH_ARITY(macro)                                                                                            \
  macro(none, (), (), (), 1) macro(one, (, char a), (, char), (, 3), a)                                              \
      macro(two, (, pair a, const int b[2]), (, pair, const int[2]), (, some_pair, some_array),                      \
            a.low - 2 * (int)a.high + 3 * b[1]) macro(three, (, int (*a)(void), const short b, float c),             \
                                                      (, int (*)(void), const short, float), (, thirteen, 2, 3),     \
                                                      a() + 2 * b + 4 * (int)c)                                      \
          macro(four, (, int a, int b, int c, int d), (, int, int, int, int), (, 1, 2, 3, 4), FOUR)                  \
              macro(five, (, INTS_4, int e), (, TYPES_4, int), (, 1, 2, 3, 4, 5), FOUR + 5 * e) macro(               \
                  six, (, INTS_4, int e, int f), (, TYPES_4, int, int), (, 1, 2, 3, 4, 5, 6), FOUR + 5 * e + 6 * f)  \
                  macro(seven, (, INTS_4, int e, int f, int g), (, TYPES_4, int, int, int), (, 1, 2, 3, 4, 5, 6, 7), \
                        FOUR + 5 * e + 6 * f + 7 * g) macro(eight, (, INTS_8), (, TYPES_8), (, VALUES_8), EIGHT)     \
                      macro(nine, (, INTS_8, int j), (, TYPES_8, int), (, VALUES_8, 9), EIGHT + 9 * j)               \
                          macro(ten, (, INTS_8, int j, int k), (, TYPES_8, int, int), (, VALUES_8, 9, 10),           \
                                EIGHT + 9 * j + 10 * k)                                                              \
                              macro(eleven, (, INTS_8, int j, int k, int l), (, TYPES_8, int, int, int),             \
                                    (, VALUES_8, 9, 10, 11), EIGHT + 9 * j + 10 * k + 11 * l)
#define INTS_4 int a, int b, int c, int d
#define INTS_8 INTS_4, int e, int f, int g, int h
#define TYPES_4 int, int, int, int
#define TYPES_8 TYPES_4, TYPES_4
#define VALUES_8 1, 2, 3, 4, 5, 6, 7, 8
#define FOUR (a + 2 * b + 3 * c + 4 * d)
#define EIGHT (FOUR + 5 * e + 6 * f + 7 * g + 8 * h)

EACH_ARITY(DEFINE_ARITY_CHECK)
/* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse, bugprone-sizeof-expression) */

/* ---- Values ---- */

/* Larger than a cache line, and aligned beyond one. */
typedef struct __attribute__((aligned(128))) summary {
  uint64_t least, total;
  int where;
} summary;

static summary summarise(int i, uint64_t salt) {
  const summary one = {scramble((uint64_t)i ^ salt) >> 50, (uint64_t)i, i};
  return one;
}

static summary merge_summaries(summary left, summary right) {
  summary both = right.least < left.least || (right.least == left.least && right.where < left.where) ? right : left;
  both.total = left.total + right.total;
  return both;
}
FILCH_REDUCTION(summary, summarise, merge_summaries, int, uint64_t);

static void check_structs(void) {
  for (int round = 0; round < ROUNDS; round++) {
    const int end = (int)random_length(LONGEST);
    const summary start = {random_below(1000), 100, -9};
    summary expected = start;
    for (int i = -5; i < end; i++) expected = merge_summaries(expected, summarise(i, random_state));
    const summary found = filch_reduce(summarise, -5, end, start, random_state);
    CHECK(found.least == expected.least && found.where == expected.where && found.total == expected.total);
  }
}

static float lowest_of(size_t i, const float *values) { return values[i]; }
static float highest_of(size_t i, const float *values) { return values[i]; }
FILCH_REDUCTION(float, lowest_of, FILCH_MINIMUM, size_t, const float *);
FILCH_REDUCTION(float, highest_of, FILCH_MAXIMUM, size_t, const float *);

static void check_that_nans_are_ignored(void) {
  static float values[LONGEST];
  for (int round = 0; round < ROUNDS; round++) {
    const size_t count = random_length(LONGEST) + 1;
    float lowest = 1e9F;
    float highest = -1e9F;
    for (size_t i = 0; i < count && i < LONGEST; i++) {
      values[i] = i > 0 && random_below(2) == 0 ? NAN : (float)random_below(1000000) - 500000;
      if (values[i] < lowest) lowest = values[i];
      if (values[i] > highest) highest = values[i];
    }
    const size_t end = count < LONGEST ? count : (size_t)LONGEST;
    CHECK(filch_reduce(lowest_of, 0, end, NAN, values) == lowest);
    CHECK(filch_reduce(highest_of, 0, end, -1e9F, values) == highest);
  }
}

/* Each lane gets one sign, and overflows, although no sum of the first few does. */
static int swing(int i) { return i % 2 == 0 ? INT_MAX : -INT_MAX; }
FILCH_REDUCTION(int, swing, FILCH_SUM, int);

/* A vectoriser that is told too much lets the iterations share this array. */
static void choose(int i, const float *left, const float *right, const int *sides, float *chosen) {
  const float both[2] = {left[i], right[i]};
  chosen[i] = both[sides[i] & 1];
}
FILCH_LOOP(choose, int, const float *, const float *, const int *, float *);

static void check_local_arrays(void) {
  enum { COUNT = 1000 };
  static float left[COUNT];
  static float right[COUNT];
  static int sides[COUNT];
  for (int i = 0; i < COUNT; i++) {
    left[i] = (float)i;
    right[i] = (float)-i;
    sides[i] = i / 3;
  }
  filch_for_with_grain(choose, 0, COUNT, COUNT / 2, left, right, sides, left); /* In place, which is allowed. */
  for (int i = 0; i < COUNT; i++) CHECK(left[i] == (float)(i / 3 % 2 == 0 ? i : -i));
}

static void check_everything(void *unused) {
  (void)unused;
  EACH_INDEX_TYPE(CALL_CHECK)
  EACH_ARITY(CALL_CHECK)
  check_structs();
  check_that_nans_are_ignored();
  check_local_arrays();
  CHECK(filch_reduce(swing, 0, 10000, 0) == 0);
}

int main(void) {
  for (size_t workers = 1; workers <= 4; workers *= 2) {
    filch_runtime_config config;
    memset(&config, 0, sizeof config);
    config.workers = workers;
    filch_runtime *runtime = NULL;
    CHECK(filch_runtime_create(&config, &runtime) == FILCH_OK);
    CHECK(filch_runtime_run(runtime, check_everything, NULL) == FILCH_OK);
    CHECK(filch_runtime_destroy(runtime) == FILCH_OK);
  }
  return 0;
}
