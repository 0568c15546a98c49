#include "runtime/algorithms/sort_duplicates.h"

#include <stdint.h>
#include <string.h>

#include "runtime/algorithms/tuning.h"

enum {
  SHORTEST_BLOCK = 512, /* Sampling a shorter one would add over 1% to a sort of distinct keys. */
  FIRST_SAMPLES = 16,   /* Sampling stops here if no key has come twice. */
  SAMPLES = 64,
  MOST_SPLITTERS = 31,
  MOST_BUCKETS = 2 * MOST_SPLITTERS + 1,
  STREAK_COST = 64, /* Finding the end of a streak takes as long as merging this many elements. */
  MOST_CREDIT = 8 * STREAK_COST
};

/* ---- Blocks ---- */

/* Distinct keys in rising order. Bucket 2i holds the keys just below splitter i, and bucket 2i + 1 its equals. */
typedef struct splitters {
  const char *keys[MOST_SPLITTERS];
  size_t count;
} splitters;

/* False if it has an equal already. */
static bool add_splitter(const filch_ordering *ordering, splitters *chosen, const char *key) {
  size_t place = 0;
  const char *next = NULL;
  for (size_t end = chosen->count; place < end;) {
    const size_t middle = place + (end - place) / 2;
    if (filch_is_after(ordering, key, chosen->keys[middle])) {
      place = middle + 1;
    } else {
      end = middle;
      next = chosen->keys[middle];
    }
  }
  if (next != NULL && !filch_is_after(ordering, next, key)) return false;
  for (size_t i = chosen->count++; i > place; i--) chosen->keys[i] = chosen->keys[i - 1];
  chosen->keys[place] = key;
  return true;
}

static bool sample(const filch_ordering *ordering, const char *elements, size_t count, splitters *chosen) {
  const size_t stride = ((count / SAMPLES - 1) | 1) * ordering->size; /* Odd, to get past keys that repeat in twos. */
  bool has_equals = false;
  for (size_t i = 0; i < SAMPLES && chosen->count < MOST_SPLITTERS && (has_equals || i < FIRST_SAMPLES); i++) {
    has_equals |= !add_splitter(ordering, chosen, elements + i * stride);
  }
  return has_equals;
}

/* All the elements take each step of their binary searches in turn, so that the comparisons overlap. A search ends on
 * the first splitter that is not below its element, or else on the last. */
static void classify(const filch_ordering *shared, const char *elements, size_t count, const splitters *chosen,
                     uint8_t *buckets) {
  const filch_ordering ordering = *shared;
  memset(buckets, 0, count);
  for (size_t left = chosen->count; left > 1; left -= left / 2) {
    const size_t half = left / 2;
    for (size_t i = 0; i < count; i++) {
      const bool is_past = filch_is_after(&ordering, elements + i * ordering.size, chosen->keys[buckets[i] + half - 1]);
      buckets[i] = (uint8_t)(buckets[i] + (half & -(size_t)is_past));
    }
  }
  const size_t last = chosen->count - 1;
  for (size_t i = 0; i < count; i++) {
    const char *const element = elements + i * ordering.size;
    const char *const key = chosen->keys[buckets[i]];
    const bool is_above = buckets[i] == last && filch_is_after(&ordering, element, key);
    buckets[i] = (uint8_t)(2 * buckets[i] + (is_above ? 2 : !filch_is_after(&ordering, key, element)));
  }
}

/* Leaves each of `places` at the end of its bucket. */
static inline void scatter(const char *elements, size_t count, const uint8_t *buckets, char **places, size_t size) {
  for (size_t i = 0; i < count; i++) {
    memcpy(places[buckets[i]], elements + i * size, size);
    places[buckets[i]] += size;
  }
}

bool filch_sort_by_buckets(const filch_ordering *ordering, const filch_sort_kernel *kernel, char *elements, char *spare,
                           size_t count, bool ends_in_spare) {
  if (count < SHORTEST_BLOCK || count > FILCH_SORT_LARGEST_BLOCK) return false;
  splitters chosen = {0};
  if (!sample(ordering, elements, count, &chosen)) return false;
  uint8_t buckets[FILCH_SORT_LARGEST_BLOCK];
  classify(ordering, elements, count, &chosen, buckets);

  const size_t size = ordering->size;
  uint32_t lengths[MOST_BUCKETS] = {0};
  for (size_t i = 0; i < count; i++) lengths[buckets[i]]++;
  char *places[MOST_BUCKETS] = {spare};
  for (size_t i = 1; i < MOST_BUCKETS; i++) places[i] = places[i - 1] + lengths[i - 1] * size;
  if (size == sizeof(uint64_t)) {
    scatter(elements, count, buckets, places, sizeof(uint64_t));
  } else {
    scatter(elements, count, buckets, places, size);
  }

  for (size_t i = 0; i < MOST_BUCKETS; i++) {
    char *const bucket = places[i] - lengths[i] * size;
    char *const home = elements + (bucket - spare);
    if (i % 2 == 0) {
      kernel->sort(ordering, bucket, home, lengths[i], !ends_in_spare);
    } else if (!ends_in_spare) {
      memcpy(home, bucket, lengths[i] * size);
    }
  }
  return true;
}

/* ---- Merges ---- */

/* Moves the start of a run to the output, up to where the pivot belongs. Returns how many elements that was. */
static size_t take_streak(const filch_ordering *ordering, const char **run, const char *run_end, const char *pivot,
                          bool is_left_run, char **out) {
  const char *const cut = filch_find_cut(ordering, *run, (size_t)(run_end - *run) / ordering->size, pivot, is_left_run);
  const size_t bytes = (size_t)(cut - *run);
  memcpy(*out, *run, bytes);
  *out += bytes;
  *run = cut;
  return bytes / ordering->size;
}

void filch_merge_streaks(const filch_ordering *ordering, filch_runs *runs) {
  size_t credit = MOST_CREDIT;
  for (bool is_left = true; credit >= STREAK_COST; is_left = !is_left) {
    if (runs->left == runs->left_end || runs->right == runs->right_end) return;
    credit += is_left ? take_streak(ordering, &runs->left, runs->left_end, runs->right, true, &runs->out)
                      : take_streak(ordering, &runs->right, runs->right_end, runs->left, false, &runs->out);
    credit = (credit < MOST_CREDIT ? credit : MOST_CREDIT) - STREAK_COST;
  }
}
