/* Typed loops and reductions, as first released. */
#include <filch/filch.h>

enum { HALF = 5000 };

static void fill(int i, long factor, long *middle) { middle[i] += factor * i; }
FILCH_LOOP(fill, int, long, long *);

static long term(int i, const long *middle) { return middle[i]; }
static long lowest(int i, const long *middle) { return middle[i]; }
static long highest(int i, const long *middle) { return middle[i]; }
FILCH_REDUCTION(long, term, FILCH_SUM, int, const long *);
FILCH_REDUCTION(long, lowest, FILCH_MINIMUM, int, const long *);
FILCH_REDUCTION(long, highest, FILCH_MAXIMUM, int, const long *);

typedef struct tally {
  size_t even, odd;
} tally;

static tally parity(size_t i) { return (tally){1 - i % 2, i % 2}; }
static tally add_tallies(tally left, tally right) { return (tally){left.even + right.even, left.odd + right.odd}; }
FILCH_REDUCTION(tally, parity, add_tallies, size_t);

int main(void) {
  static long values[2 * HALF];
  long *const middle = values + HALF;
  filch_for(fill, -HALF, HALF, 1, middle);
  filch_for_with_grain(fill, -HALF, HALF, 64, 2, middle);
  const tally counted = filch_reduce(parity, 0, 1001, (tally){10, 20});
  const bool holds =
      filch_reduce(term, -HALF, HALF, 100, middle) == 100 - 3 * HALF && filch_reduce(term, 3, 3, 100, middle) == 100 &&
      filch_reduce(lowest, -HALF, HALF, 0, middle) == -3L * HALF &&
      filch_reduce(highest, -HALF, HALF, 0, middle) == 3L * (HALF - 1) && counted.even == 511 && counted.odd == 520;
  return holds ? 0 : 1;
}
