/* Valid as both C11 and C++17. Each MISTAKE swaps one line for a wrong one, which must not compile. */
#include <filch/filch.h>

#ifndef MISTAKE
#define MISTAKE 0
#endif

typedef struct point {
  double x, y;
} point;

__attribute__((const)) static int answer(void) { return 42; }
static void clear(point *target) { target->x = target->y = 0; }
static point shift(const point from, int (*distance)(void)) {
  point to = {from.x + distance(), from.y};
  return to;
}
static int sum(int a, int b, int c, int d, int e, int f, int g, int h) { return a + b + c + d + e + f + g + h; }

FILCH_TASK(int, sum, int, int, int, int, int, int, int, int);
FILCH_VOID_TASK(clear, point *); /* NOLINT(bugprone-sizeof-expression): the record holds the pointer. */

#if MISTAKE == 1 /* The result's type. */
FILCH_TASK(long, answer);
#elif MISTAKE == 2 /* A result that is dropped. */
FILCH_VOID_TASK(answer);
#else
FILCH_TASK(int, answer);
#endif

#if MISTAKE == 3 /* A type that would convert silently. */
static int twice(int n) { return 2 * n; }
FILCH_TASK(int, twice, short);
#elif MISTAKE == 4 /* Too few types. */
FILCH_TASK(point, shift, const point);
#else
FILCH_TASK(point, shift, const point, int (*)(void));
#endif

int main(void) {
  point origin = {1, 2};
  filch_task(answer) none;
  filch_task(sum) eight;
  filch_task(shift) moved;
  filch_task(clear) cleared;
  filch_spawn(answer, &none);
  filch_spawn_if(filch_wants_tasks(), sum, &eight, 1, 2, 3, 4, 5, 6, 7, 8);
  filch_spawn(shift, &moved, origin, answer);
#if MISTAKE == 5 /* An argument of the wrong type. */
  filch_spawn(clear, &cleared, origin);
#elif MISTAKE == 6 /* A pointer to the wrong type. */
  filch_spawn(clear, &cleared, &origin.x);
#elif MISTAKE == 7 /* Too few arguments. */
  filch_spawn(clear, &cleared);
#elif MISTAKE == 8 /* Too many. */
  filch_spawn(clear, &cleared, &origin, 1);
#elif MISTAKE == 9 /* Another task's record. */
  filch_spawn(clear, &moved, &origin);
#else
  filch_spawn(clear, &cleared, &origin);
#endif
#if MISTAKE == 10 /* A sync under another task's name. */
  filch_sync(answer, &cleared);
#elif MISTAKE == 11 /* The value of a void task. */
  origin.x = filch_sync(clear, &cleared);
#else
  filch_sync(clear, &cleared);
#endif
  const point result = filch_sync(shift, &moved);
  const int total = filch_sync(answer, &none) + filch_sync(sum, &eight);
  return total == 78 && result.x > 42.5 && origin.y < 0.5 ? 0 : 1;
}
