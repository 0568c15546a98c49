/* A histogram, as a program written against release 0.2 makes it. */
#include <filch/filch.h>

enum { BINS = 1000, KEYS = 1000000 };

static void count_keys(size_t begin, size_t end, void *bins, void *context) {
  (void)context;
  for (size_t key = begin; key < end; key++) ((size_t *)bins)[key % BINS]++;
}

static void add_bins(void *left, void *right, void *context) {
  (void)context;
  for (size_t bin = 0; bin < BINS; bin++) ((size_t *)left)[bin] += ((const size_t *)right)[bin];
}

int main(void) {
  static size_t bins[BINS];
  if (filch_parallel_accumulate(0, KEYS, FILCH_AUTO_GRAIN, bins, sizeof bins, count_keys, add_bins, NULL) != FILCH_OK) {
    return 1;
  }
  for (size_t bin = 0; bin < BINS; bin++) {
    if (bins[bin] != KEYS / BINS) return 1;
  }
  return 0;
}
