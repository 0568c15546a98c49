/* Arguments and results arrive intact, whichever way the task comes to run. */
#include <stdalign.h>

#include "tests/support/runtimes.h"
#include "tests/support/threads.h"

/* The analyser does not know that a plain call's mark is never the deque's bottom, and so that sync will not read the
 * record's arguments. Uneven fields are the point here.
 * NOLINTBEGIN(clang-analyzer-core.CallAndMessage) */

TestSuite(signature, .timeout = 60);

typedef enum route { POPPED, STOLEN, RUN_BY_OLDER_SYNC, CALLED } route;

static route current_route;
static _Atomic uint32_t calls;

static void count_call(void) { atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed); }
static void idle(void) {}
FILCH_VOID_TASK(idle);

static void take_route(filch_task(idle) *older) {
  if (current_route == STOLEN) AWAIT(atomic_load_explicit(&calls, memory_order_relaxed) == 1);
  filch_sync(idle, older);
}

static void begin_route(filch_task(idle) *older) {
  atomic_store_explicit(&calls, 0, memory_order_relaxed);
  filch_spawn_if(current_route == RUN_BY_OLDER_SYNC, idle, older);
}

/* Leaves a record that is ready for its sync. */
#define SEND(name, ...)                                         \
  do {                                                          \
    filch_task(idle) older;                                     \
    begin_route(&older);                                        \
    filch_spawn_if(current_route != CALLED, name, __VA_ARGS__); \
    take_route(&older);                                         \
  } while (0)

static void by_each_route(filch_function check) {
  for (current_route = POPPED; current_route <= CALLED; current_route++) {
    const filch_counters counters = run_on_workers(current_route == STOLEN ? 2 : 1, check, NULL);
    cr_assert_eq(counters.steals > 0, current_route == STOLEN);
  }
}

/* ---- Each number of arguments, of mixed widths. A result spells its arguments out in digits. ---- */

static int64_t of0(void) {
  count_call();
  return 9;
}
static int64_t of1(char a) { return of0() * 10 + a; }
static int64_t of2(char a, double b) { return of1(a) * 10 + (int64_t)b; }
static int64_t of3(char a, double b, int16_t c) { return of2(a, b) * 10 + c; }
static int64_t of4(char a, double b, int16_t c, int64_t d) { return of3(a, b, c) * 10 + d; }
static int64_t of5(char a, double b, int16_t c, int64_t d, float e) { return of4(a, b, c, d) * 10 + (int64_t)e; }
static int64_t of6(char a, double b, int16_t c, int64_t d, float e, uint8_t f) { return of5(a, b, c, d, e) * 10 + f; }
static int64_t of7(char a, double b, int16_t c, int64_t d, float e, uint8_t f, long double g) {
  return of6(a, b, c, d, e, f) * 10 + (int64_t)g;
}
static int64_t of8(char a, double b, int16_t c, int64_t d, float e, uint8_t f, long double g, int32_t h) {
  return of7(a, b, c, d, e, f, g) * 10 + h;
}
FILCH_TASK(int64_t, of0);
FILCH_TASK(int64_t, of1, char);
FILCH_TASK(int64_t, of2, char, double);
FILCH_TASK(int64_t, of3, char, double, int16_t);
FILCH_TASK(int64_t, of4, char, double, int16_t, int64_t);
FILCH_TASK(int64_t, of5, char, double, int16_t, int64_t, float);
FILCH_TASK(int64_t, of6, char, double, int16_t, int64_t, float, uint8_t);
FILCH_TASK(int64_t, of7, char, double, int16_t, int64_t, float, uint8_t, long double);
FILCH_TASK(int64_t, of8, char, double, int16_t, int64_t, float, uint8_t, long double, int32_t);

/* The arguments start with `&record`. */
#define EXPECT_RESULT(expected, name, ...)                               \
  do {                                                                   \
    filch_task(name) record;                                             \
    SEND(name, __VA_ARGS__);                                             \
    const bool is_right = filch_sync(name, &record) == (expected);       \
    cr_assert(is_right, #name " by route %d", current_route);            \
    cr_assert_eq(atomic_load_explicit(&calls, memory_order_relaxed), 1); \
  } while (0)

static void check_few_arguments(void *unused) {
  (void)unused;
  EXPECT_RESULT(9, of0, &record);
  EXPECT_RESULT(91, of1, &record, 1);
  EXPECT_RESULT(912, of2, &record, 1, 2);
  EXPECT_RESULT(9123, of3, &record, 1, 2, 3);
  EXPECT_RESULT(91234, of4, &record, 1, 2, 3, 4);
}

static void check_many_arguments(void *unused) {
  (void)unused;
  EXPECT_RESULT(912345, of5, &record, 1, 2, 3, 4, 5);
  EXPECT_RESULT(9123456, of6, &record, 1, 2, 3, 4, 5, 6);
  EXPECT_RESULT(91234567, of7, &record, 1, 2, 3, 4, 5, 6, 7);
  EXPECT_RESULT(912345678, of8, &record, 1, 2, 3, 4, 5, 6, 7, 8);
}

Test(signature, zero_to_eight_arguments) {
  by_each_route(check_few_arguments);
  by_each_route(check_many_arguments);
}

/* ---- No result ---- */

static void store7(int64_t *out, char a, double b, int16_t c, int64_t d, float e, uint8_t f, long double g) {
  *out = of7(a, b, c, d, e, f, g);
}
FILCH_VOID_TASK(count_call);
FILCH_VOID_TASK(store7, int64_t *, char, double, int16_t, int64_t, float, uint8_t, long double);

static void check_void_tasks(void *unused) {
  (void)unused;
  filch_task(count_call) bare;
  SEND(count_call, &bare);
  filch_sync(count_call, &bare);
  cr_assert_eq(atomic_load_explicit(&calls, memory_order_relaxed), 1);

  int64_t out = 0;
  filch_task(store7) full;
  SEND(store7, &full, &out, 1, 2, 3, 4, 5, 6, 7);
  filch_sync(store7, &full);
  cr_assert_eq(out, 91234567);
}

Test(signature, void_tasks) { by_each_route(check_void_tasks); }

/* ---- Structs by value ---- */

enum { LARGE_COUNT = 5000, WIDE_ALIGNMENT = 256 };

typedef struct large {
  uint32_t values[LARGE_COUNT];
} large;

typedef struct aligned {
  alignas(WIDE_ALIGNMENT) uint32_t value;
} aligned;

static large add_to_each(large numbers, aligned addend) {
  count_call();
  for (uint32_t i = 0; i < LARGE_COUNT; i++) numbers.values[i] += addend.value;
  return numbers;
}
static aligned scale(uint8_t factor, aligned number) {
  count_call();
  return (aligned){number.value * factor};
}
FILCH_TASK(large, add_to_each, large, aligned);
FILCH_TASK(aligned, scale, uint8_t, aligned);

static void check_structs(void *unused) {
  (void)unused;
  large numbers;
  for (uint32_t i = 0; i < LARGE_COUNT; i++) numbers.values[i] = i;
  filch_task(add_to_each) sum;
  SEND(add_to_each, &sum, numbers, (aligned){7});
  memset(&numbers, 0, sizeof numbers); /* The task has a copy. */
  numbers = filch_sync(add_to_each, &sum);
  for (uint32_t i = 0; i < LARGE_COUNT; i++) cr_assert_eq(numbers.values[i], i + 7);

  filch_task(scale) product;
  cr_assert_eq(alignof(filch_task(scale)), WIDE_ALIGNMENT);
  SEND(scale, &product, 3, (aligned){14});
  cr_assert_eq(filch_sync(scale, &product).value, 42);
}

Test(signature, large_and_over_aligned_structs) { by_each_route(check_structs); }

/* ---- Types whose spelling is awkward for a macro ---- */

typedef struct frozen {
  const int32_t value;
} frozen;

static int32_t subtract(int32_t left, int32_t right) { return left - right; }

static const char *skip(const char *const restrict text, const size_t count, frozen more) {
  count_call();
  return text + count + more.value;
}
static int32_t apply(int32_t (*operation)(int32_t, int32_t), const int32_t operands[2]) {
  count_call();
  return operation(operands[0], operands[1]);
}
static int32_t (*choose(bool wants_one))(int32_t, int32_t) {
  count_call();
  return wants_one ? subtract : NULL;
}
static frozen freeze(int32_t value) {
  count_call();
  return (frozen){value};
}
FILCH_TASK(const char *, skip, const char *const restrict, const size_t, frozen);
FILCH_TASK(int32_t, apply, int32_t (*)(int32_t, int32_t), const int32_t[2]);
FILCH_TASK(int32_t (*)(int32_t, int32_t), choose, bool);
FILCH_TASK(frozen, freeze, int32_t);

static void check_awkward_types(void *unused) {
  (void)unused;
  static const char text[] = "filch";
  static const int32_t operands[] = {50, 8};
  EXPECT_RESULT(text + 3, skip, &record, text, 1, (frozen){2});
  EXPECT_RESULT(42, apply, &record, subtract, operands);
  EXPECT_RESULT(subtract, choose, &record, true);
  filch_task(freeze) cold;
  SEND(freeze, &cold, 5);
  cr_assert_eq(filch_sync(freeze, &cold).value, 5);
}

Test(signature, const_array_and_function_pointer_types) { by_each_route(check_awkward_types); }

FILCH_TASK(int32_t, subtract, int32_t, int32_t);

Test(signature, macros_evaluate_each_operand_once) {
  filch_task(subtract) records[2];
  size_t spawned = 0;
  size_t synced = 0;
  int32_t left = 10;
  int32_t conditions = 0;
  filch_spawn(subtract, &records[spawned++], left++, 1);
  filch_spawn_if(conditions++ != 0, subtract, &records[spawned++], left++, 1);
  const int32_t first = filch_sync(subtract, &records[synced++]);
  const int32_t second = filch_sync(subtract, &records[synced++]);
  cr_assert(first == 9 && second == 10);
  cr_assert(spawned == 2 && synced == 2 && left == 12 && conditions == 1);
}

/* NOLINTEND(clang-analyzer-core.CallAndMessage) */
