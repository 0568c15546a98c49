/* What becomes public, and when, with the owner and a thief taking turns on one thread. */
#include <criterion/criterion.h>

#include "tests/deque/fixture.h"

static fixture f;

static void set_up_split(void) { set_up(&f, FILCH_DEQUE_SPLIT, 64, 0); }
static void finish(void) { tear_down(&f); }

TestSuite(sharing, .init = set_up_split, .fini = finish);

Test(sharing, the_first_entry_is_public_news_and_later_ones_stay_on_the_fast_path) {
  cr_assert(is_quiet(&f));
  cr_assert(push(&f, 1).needs_notify);
  const uint64_t word = filch_deque_look(&f.deque).split_word;
  push_range(&f, 2, 20);
  cr_assert(filch_deque_seems_to_hide_entries(&f.deque));
  pop_range(&f, 20, 2);
  cr_assert_not(filch_deque_seems_to_hide_entries(&f.deque));
  cr_assert_eq(filch_deque_look(&f.deque).split_word, word);
  cr_assert_eq(public_count(&f), 1);
  cr_assert_eq(pop(&f), 1);
  cr_assert(is_quiet(&f));
}

Test(sharing, a_push_or_a_pop_answers_with_the_older_half) {
  push_range(&f, 1, 8);
  cr_assert_eq(steal(&f), 1);
  cr_assert_eq(steal(&f), NOTHING);
  cr_assert(ask(&f));
  cr_assert(push(&f, 9).needs_notify);
  steal_range(&f, 2, 5);
  cr_assert(ask(&f));
  cr_assert_eq(pop(&f), 9);
  steal_range(&f, 6, 7);
  cr_assert_eq(steal(&f), NOTHING);
  cr_assert_eq(pop(&f), 8);
}

Test(sharing, only_a_current_view_of_an_open_deque_can_ask) {
  cr_assert_not(ask(&f));
  push_range(&f, 1, 3);
  const filch_deque_view stale = filch_deque_look(&f.deque);
  cr_assert(ask(&f));
  cr_assert_not(ask(&f));
  push_range(&f, 4, 4);
  cr_assert_not(filch_deque_ask(&f.deque, &stale));
}

static int fence_count;

static bool counted_fence(void) {
  fence_count++;
  return true;
}

static bool refused_fence(void) { return false; }

Test(sharing, only_an_asked_deque_is_forced_and_only_after_the_fence) {
  push_range(&f, 1, 9);
  cr_assert(force_with(&f, counted_fence));
  cr_assert_eq(fence_count, 0);
  cr_assert(ask(&f));
  cr_assert_not(force_with(&f, refused_fence));
  cr_assert_eq(public_count(&f), 1);
  cr_assert(force_with(&f, counted_fence));
  steal_range(&f, 1, 9);
  cr_assert(is_quiet(&f));
  cr_assert_eq(pop(&f), NOTHING);
}

Test(sharing, one_fence_serves_a_batch_of_deques) {
  enum { COUNT = 2 * FILCH_DEQUE_FORCE_BATCH + 1 };
  static fixture many[COUNT];
  filch_raw_deque *deques[COUNT];
  for (int i = 0; i < COUNT; i++) {
    set_up(&many[i], FILCH_DEQUE_SPLIT, 8, i);
    push_range(&many[i], 1, 3);
    if (i % 2 == 0) cr_assert(ask(&many[i]));
    deques[i] = &many[i].deque;
  }
  cr_assert(filch_deque_force(deques, COUNT, counted_fence));
  cr_assert_eq(fence_count, 3);
  for (int i = 0; i < COUNT; i++) {
    cr_assert_eq(public_count(&many[i]) == 3, i % 2 == 0);
    tear_down(&many[i]);
  }
}

Test(sharing, replenishing_publishes_or_seals_when_nothing_is_public) {
  push_range(&f, 1, 3);
  cr_assert_not(filch_deque_replenish(&f.deque));
  cr_assert_eq(steal(&f), 1);
  cr_assert(filch_deque_replenish(&f.deque));
  cr_assert_eq(steal(&f), 2);
  cr_assert_eq(pop(&f), 3);
  cr_assert_not(filch_deque_replenish(&f.deque));
  cr_assert(is_quiet(&f));
}

Test(sharing, sealing_publishes_everything_and_makes_the_next_push_news) {
  push_range(&f, 1, 5);
  cr_assert(filch_deque_seal(&f.deque));
  cr_assert_not(filch_deque_seal(&f.deque));
  cr_assert_eq(public_count(&f), 5);
  cr_assert(push(&f, 6).needs_notify);
}

Test(sharing, entries_are_wanted_while_few_are_queued_or_a_thief_asks) {
  push_range(&f, 1, 3);
  cr_assert(filch_deque_wants_entries(&f.deque));
  push_range(&f, 4, 4);
  cr_assert_not(filch_deque_wants_entries(&f.deque));
  cr_assert(ask(&f));
  cr_assert(filch_deque_wants_entries(&f.deque));
}

Test(sharing, a_detached_deque_can_be_robbed_and_its_next_owner_finds_the_rest) {
  push_range(&f, 1, 6);
  cr_assert(ask(&f));
  cr_assert(filch_deque_detach(&f.deque, thrd_yield));
  force(&f);
  cr_assert_not(filch_deque_seems_to_hide_entries(&f.deque));
  steal_range(&f, 1, 2);
  filch_detail_cursor next = {0};
  filch_deque_attach(&f.deque, &next);
  push_range(&f, 7, 7);
  pop_range(&f, 7, 3);
  cr_assert_not(filch_deque_detach(&f.deque, thrd_yield));
}

Test(sharing, a_new_mode_holds_from_the_next_slow_operation) {
  push_range(&f, 1, 4);
  f.deque.mode = FILCH_DEQUE_FENCED;
  cr_assert(ask(&f));
  push_range(&f, 5, 6);
  cr_assert_eq(public_count(&f), 6);
  f.deque.mode = FILCH_DEQUE_SPLIT;
  push_range(&f, 7, 9);
  cr_assert_eq(public_count(&f), 7);
  pop_range(&f, 9, 1);
}

Test(sharing, a_solo_deque_publishes_nothing) {
  f.deque.mode = FILCH_DEQUE_SOLO;
  for (intptr_t entry = 1; entry <= 200; entry++) cr_assert_not(push(&f, entry).needs_notify);
  cr_assert_eq(public_count(&f), 0);
  pop_range(&f, 200, 1);
  cr_assert_not(filch_deque_wants_entries(&f.deque));
}
