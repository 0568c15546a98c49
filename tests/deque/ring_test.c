/* Growth, shrinking, the ends of laps, and refusal. */
#include <criterion/criterion.h>

#include "tests/deque/fixture.h"
#include "tests/deque/ring_memory.h"

#define FOR_EACH_MODE(mode) for (filch_deque_mode mode = FILCH_DEQUE_FENCED; (mode) <= FILCH_DEQUE_SOLO; (mode)++)

Test(ring, doubles_when_full_wherever_the_entries_lie) {
  FOR_EACH_MODE(mode) {
    for (int64_t first = 0; first < 8; first++) {
      fixture f;
      set_up(&f, mode, 8, first);
      push_range(&f, 1, 7);
      cr_assert_eq(capacity_of(&f), 8);
      push_range(&f, 8, 100);
      cr_assert_eq(capacity_of(&f), 128);
      pop_range(&f, 100, 1);
      cr_assert_eq(pop(&f), NOTHING);
      cr_assert_eq(capacity_of(&f), 128, "a small ring is kept");
      tear_down(&f);
      cr_assert_eq(live_rings(), 0);
    }
  }
}

Test(ring, reuses_the_slots_of_stolen_entries) {
  fixture f;
  set_up(&f, FILCH_DEQUE_SPLIT, 4, 0);
  push_range(&f, 1, 2);
  for (intptr_t entry = 3; entry < 100; entry++) {
    push_range(&f, entry, entry);
    cr_assert_eq(steal(&f), entry - 2);
    cr_assert(ask(&f));
  }
  cr_assert_eq(capacity_of(&f), 4);
  tear_down(&f);
}

Test(ring, gives_back_a_large_burst_with_its_last_pop) {
  FOR_EACH_MODE(mode) {
    fixture f;
    set_up(&f, mode, 4, 3);
    push_range(&f, 1, LARGEST_KEPT);
    pop_range(&f, LARGEST_KEPT, 2);
    cr_assert_eq(capacity_of(&f), INT64_C(2) * LARGEST_KEPT);
    cr_assert_eq(pop(&f), 1);
    cr_assert_eq(capacity_of(&f), 4, "mode %d", mode);
    cr_assert_eq(live_rings(), 1);
    push_range(&f, 1, 9);
    pop_range(&f, 9, 1);
    tear_down(&f);
  }
}

Test(ring, pushes_and_pops_back_and_forth_over_the_end_of_a_lap) {
  FOR_EACH_MODE(mode) {
    fixture f;
    set_up(&f, mode, 16, 13);
    push_range(&f, 1, 1);
    for (intptr_t last = 2; last <= 15; last++) {
      push_range(&f, 2, last);
      pop_range(&f, last, 2);
    }
    cr_assert_eq(pop(&f), 1);
    cr_assert_eq(capacity_of(&f), 16);
    tear_down(&f);
  }
}

Test(ring, an_empty_deque_has_half_a_lap_ahead_of_it) {
  for (int64_t first = 0; first < 32; first++) {
    fixture f;
    set_up(&f, FILCH_DEQUE_SPLIT, 16, first);
    push_range(&f, 1, 1);
    cr_assert_eq(pop(&f), 1);
    cr_assert_leq(filch_deque_look(&f.deque).top % 16, 8);
    cr_assert(is_quiet(&f));
    tear_down(&f);
  }
}

Test(ring, init_fails_without_memory) {
  filch_raw_deque deque;
  refuse_rings(true);
  cr_assert_not(filch_raw_deque_init(&deque, FILCH_DEQUE_SPLIT, 8, 0));
}

Test(ring, refuses_a_push_without_memory_and_loses_nothing) {
  FOR_EACH_MODE(mode) {
    fixture f;
    set_up(&f, mode, 8, 5);
    refuse_rings(true);
    push_range(&f, 1, 7);
    for (int attempt = 0; attempt < 3; attempt++) cr_assert_not(push(&f, 99).succeeded);
    cr_assert_eq(filch_deque_size(&f.deque), 7);
    cr_assert_eq(pop(&f), 7);
    push_range(&f, 7, 7);
    refuse_rings(false);
    push_range(&f, 8, 20);
    pop_range(&f, 20, 1);
    tear_down(&f);
  }
}
