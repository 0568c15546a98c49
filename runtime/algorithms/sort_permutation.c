/* A permutation consists of cycles, and following a cycle moves each of its elements once. But most elements usually
 * lie on one or two long cycles, which would keep only as many threads busy. So the elements in evenly spaced places
 * are saved first. That cuts the cycles into chains, each from one such place to the next, which can be followed in
 * parallel. */
#include "runtime/algorithms/sort_permutation.h"

#include <filch/loop.h>
#include <string.h>

#include "runtime/algorithms/accumulators.h"

static char *element_at(const filch_permutation *self, size_t place) { return self->elements + place * self->size; }

static size_t index_of(const filch_permutation *self, const char *element) {
  return (size_t)(element - self->elements) / self->size;
}

/* Returns the element that belongs in the place, and marks the place as filled. */
static char *take_source(const filch_permutation *self, char *place) {
  char **const slot = &self->sources[index_of(self, place)];
  char *const source = *slot;
  *slot = place;
  return source;
}

static void save_starts(size_t begin, size_t end, void *context) {
  const filch_permutation self = *(const filch_permutation *)context;
  for (size_t i = begin; i < end; i++)
    memcpy(self.saved + i * self.size, element_at(&self, i * self.spacing), self.size);
}

static void follow_chains(size_t begin, size_t end, void *context) {
  const filch_permutation self = *(const filch_permutation *)context;
  for (size_t chain = begin; chain < end; chain++) {
    char *place = element_at(&self, chain * self.spacing);
    char *source = take_source(&self, place);
    while ((index_of(&self, source) & (self.spacing - 1)) != 0) {
      memcpy(place, source, self.size);
      place = source;
      source = take_source(&self, place);
    }
    memcpy(place, self.saved + index_of(&self, source) / self.spacing * self.size, self.size);
  }
}

/* These are the cycles that pass through no saved place. */
static void follow_remaining_cycles(const filch_permutation *self) {
  for (size_t i = 0; i < self->count; i++) {
    char *const start = element_at(self, i);
    if (self->sources[i] == start) continue;
    memcpy(self->saved, start, self->size);
    for (char *place = start, *source = NULL; source != start; place = source) {
      source = take_source(self, place);
      memcpy(place, source != start ? source : self->saved, self->size);
    }
  }
}

void filch_permutation_apply(filch_permutation *permutation) {
  const size_t chains = filch_divide_up(permutation->count, permutation->spacing);
  if (chains > 1) {
    filch_parallel_for(0, chains, FILCH_AUTO_GRAIN, save_starts, permutation);
    filch_parallel_for(0, chains, 1, follow_chains, permutation);
  }
  const filch_permutation copy = *permutation; /* The compiler then knows that memcpy does not change it. */
  follow_remaining_cycles(&copy);
}
