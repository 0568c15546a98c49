/* Like usage.c, for typed loops and reductions. */
#include <filch/filch.h>

#ifndef MISTAKE
#define MISTAKE 0
#endif

static void scale(int i, float factor, float *values) { values[i] *= factor; }
static double half(size_t i, const float *values) { return values[i] / 2; }
static short same(short i) { return i; }

#if MISTAKE == 1 /* An index that would convert silently. */
FILCH_LOOP(scale, long, float, float *);
#elif MISTAKE == 2 /* Too few types. */
FILCH_LOOP(scale, int, float);
#else
FILCH_LOOP(scale, int, float, float *);
#endif

#if MISTAKE == 3 /* The value's type. */
FILCH_REDUCTION(float, half, FILCH_SUM, size_t, const float *);
#elif MISTAKE == 4 /* An index that is no integer. */
static void step(double x) { (void)x; }
FILCH_LOOP(step, double);
#else
FILCH_REDUCTION(double, half, FILCH_SUM, size_t, const float *);
#endif

FILCH_REDUCTION(short, same, FILCH_MINIMUM, short);

int main(void) {
  float values[2] = {1, 2};
  double total = filch_reduce(same, -1, 2, 0);
#if MISTAKE == 5 /* Arguments in the wrong order. */
  filch_for(scale, 0, 2, values, 2.0F);
#elif MISTAKE == 6  /* A pointer to the wrong type. */
  filch_for(scale, 0, 2, 2.0F, &total);
#elif MISTAKE == 7  /* Too few arguments. */
  filch_for(scale, 0, 2, values);
#elif MISTAKE == 8  /* Too many. */
  filch_for(scale, 0, 2, 2.0F, values, 1);
#elif MISTAKE == 9  /* No grain. */
  filch_for_with_grain(scale, 0, 2, 2.0F, values);
#elif MISTAKE == 10 /* No starting value. */
  total = filch_reduce(half, 0, 2, values);
#elif MISTAKE == 11 /* The value of a loop. */
  total = filch_for(scale, 0, 2, 2.0F, values);
#elif MISTAKE == 12 /* A pointer to the wrong type, in a reduction. */
  total = filch_reduce(half, 0, 2, 0.0, &total);
#else
  filch_for(scale, 0, 2, 2.0F, values);
#endif
  return filch_reduce(half, 0, 2, total, values) > 0 ? 0 : 1;
}
