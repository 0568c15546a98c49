/* Seeded randomness: SplitMix64. */
#ifndef FILCH_TESTS_STRESS_DICE_H
#define FILCH_TESTS_STRESS_DICE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct dice {
  uint64_t state;
} dice;

static inline uint64_t mix(uint64_t left, uint64_t right) {
  uint64_t value = left + (right + 1) * UINT64_C(0x9e3779b97f4a7c15);
  value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
  return value ^ value >> 31;
}

static inline uint64_t roll(dice *self) { return mix(0, self->state++); }
static inline uint32_t roll_below(dice *self, uint32_t bound) { return (uint32_t)((roll(self) >> 32) * bound >> 32); }
static inline bool one_in(dice *self, uint32_t odds) { return roll_below(self, odds) == 0; }

#define PICK(self, array) ((array)[roll_below(self, sizeof(array) / sizeof *(array))])

#endif
