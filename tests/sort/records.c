#include "tests/sort/records.h"

#include <stdlib.h>
#include <string.h>

uint64_t scramble(uint64_t value) {
  for (int round = 0; round < 2; round++) value = (value ^ value >> 31) * UINT64_C(0x9E3779B97F4A7C15) + 1;
  return value >> 16;
}

static size_t key_limit(size_t size) { return size < 4 ? 256 : 65536; }

static size_t key_of(const unsigned char *element, size_t size) {
  return size < 4 ? element[0] : element[0] + (size_t)256 * element[1];
}

static size_t choose_key(pattern shape, size_t index, size_t count, size_t limit) {
  const size_t random = (size_t)scramble(index + count * 1000003);
  const size_t rising = index / 2 * 2 * limit / count; /* With ties. */
  switch (shape) {
    case FEW_KEYS:
      return random % 3;
    case ALL_EQUAL:
      return 7;
    case ASCENDING:
      return rising;
    case DESCENDING:
      return limit - 1 - rising;
    case NEARLY_SORTED:
      return random % 97 == 0 ? random % limit : rising;
    case SMALLEST_LAST:
      return index + 1 == count ? 0 : rising;
    case ORGAN_PIPE:
      return index < count / 2 ? rising : limit - 1 - rising;
    case SAWTOOTH:
      return index % 37;
    default:
      return random % limit;
  }
}

records records_make(size_t count, size_t size, pattern shape) {
  const records array = {malloc(count > 0 ? count * size : 1), count, size};
  for (size_t i = 0; i < count; i++) {
    unsigned char *const element = array.bytes + i * size;
    const uint64_t noise = scramble(~i);
    for (size_t j = 0; j < size; j++) element[j] = (unsigned char)((noise >> j % 5 * 8) + j);
    const size_t key = choose_key(shape, i, count, key_limit(size));
    element[0] = (unsigned char)key;
    if (size >= 4) element[1] = (unsigned char)(key / 256);
  }
  return array;
}

int compare_keys(const void *left, const void *right, void *context) {
  const size_t size = ((const records *)context)->size;
  return (int)key_of(left, size) - (int)key_of(right, size);
}

/* A pass for each byte of the key, the least significant first. */
void records_sort_stably(records *array) {
  const size_t size = array->size;
  for (size_t digit = 0; digit < (size < 4 ? 1U : 2U) && array->count > 0; digit++) {
    size_t starts[257] = {0};
    for (size_t i = 0; i < array->count; i++) starts[array->bytes[i * size + digit] + 1]++;
    for (size_t value = 0; value < 256; value++) starts[value + 1] += starts[value];
    unsigned char *const sorted = calloc(array->count, size);
    for (size_t i = 0; i < array->count; i++) {
      memcpy(sorted + starts[array->bytes[i * size + digit]]++ * size, array->bytes + i * size, size);
    }
    free(array->bytes);
    array->bytes = sorted;
  }
}
