#include "runtime/lifecycle/budget.h"

#include "runtime/platform/thread.h"

filch_stack_sizes filch_stack_sizes_for(size_t chosen) {
  if (chosen != 0) return (filch_stack_sizes){chosen, chosen};
  return (filch_stack_sizes){filch_thread_default_stack_size(), filch_thread_ordinary_stack_size()};
}

static uint64_t quarter_less_taken(uint64_t first_room, uint64_t room) {
  if (first_room == FILCH_UNLIMITED) return FILCH_UNLIMITED;
  const uint64_t taken = first_room > room ? first_room - room : 0;
  return first_room / 4 > taken ? first_room / 4 - taken : 0;
}

filch_memory filch_budget_of(filch_memory first_room, filch_memory room) {
  return (filch_memory){.mapped = quarter_less_taken(first_room.mapped, room.mapped),
                        .writable = quarter_less_taken(first_room.writable, room.writable)};
}

static bool fits(filch_memory budget, uint32_t threads, size_t stack_size) {
  if (!filch_memory_is_limited(budget)) return true;
  const filch_memory cost = filch_memory_of_threads(threads, stack_size);
  return cost.mapped <= budget.mapped && cost.writable <= budget.writable;
}

size_t filch_budget_stack_size(filch_memory budget, uint32_t threads, filch_stack_sizes sizes) {
  size_t size = sizes.preferred;
  while (size > sizes.least && !fits(budget, threads, size)) size /= 2;
  return size > sizes.least ? size : sizes.least;
}

uint32_t filch_budget_threads(filch_memory budget, uint32_t threads, size_t stack_size) {
  if (fits(budget, threads, stack_size)) return threads;
  uint32_t fitting = 0;
  for (uint32_t too_many = threads; too_many - fitting > 1;) {
    const uint32_t middle = (fitting + too_many) / 2;
    *(fits(budget, middle, stack_size) ? &fitting : &too_many) = middle;
  }
  return fitting;
}
