/* Listing, on one thread, with enough participants for several tables. */
#include "runtime/groups/participants.h"

#include <criterion/criterion.h>

enum { COUNT = 200 };

static filch_participants all;
static filch_participant creator;
static filch_participant *members[COUNT] = {&creator};

static void add_everyone(void) {
  static _Alignas(16) char bytes[256];
  filch_participants_init(&all, &creator, 256, bytes, sizeof bytes);
  for (size_t i = 1; i < COUNT; i++) members[i] = filch_participants_find_or_add(&all, &members[i], 256);
}

static void remove_everyone(void) { filch_participants_destroy(&all); }

TestSuite(participants, .init = add_everyone, .fini = remove_everyone);

static bool push_and_list(filch_participant *member) {
  cr_assert(filch_group_deque_push(&member->deque, NULL, NULL, NULL, NULL, 0));
  return filch_participant_list(member);
}

static void pop_and_unlist(filch_participant *member) {
  filch_taken_task taken;
  cr_assert(filch_group_deque_pop(&member->deque, &taken));
  filch_participant_unlist_if_empty(member);
}

Test(participants, each_is_found_again_and_is_picked_exactly_while_it_has_tasks) {
  for (size_t i = 0; i < COUNT; i++) {
    if (i > 0) cr_assert_eq(filch_participants_find_or_add(&all, &members[i], 256), members[i]);
    cr_assert(push_and_list(members[i]), "the only listed participant must post the request");
    cr_assert_not(push_and_list(members[i]));
    pop_and_unlist(members[i]);
    cr_assert_eq(filch_participants_pick_listed(&all, (uint32_t)i * 2654435761U), members[i]);
    pop_and_unlist(members[i]);
    cr_assert_null(filch_participants_pick_listed(&all, 0));
  }
}

Test(participants, the_listed_are_picked_about_equally_often) {
  enum { STEP = 7, LISTED = (COUNT - 1) / STEP + 1, PICKS_EACH = 1000 };
  size_t picks[COUNT] = {0};
  for (size_t i = 0; i < COUNT; i += STEP) (void)push_and_list(members[i]);
  for (uint32_t pick = 0; pick < LISTED * PICKS_EACH; pick++) {
    const filch_participant *const picked = filch_participants_pick_listed(&all, pick * 2654435761U);
    for (size_t i = 0; i < COUNT; i += STEP) picks[i] += members[i] == picked;
  }
  for (size_t i = 0; i < COUNT; i += STEP) {
    cr_assert(picks[i] > PICKS_EACH * 4 / 5 && picks[i] < PICKS_EACH * 5 / 4, "%zu was picked %zu times", i, picks[i]);
    pop_and_unlist(members[i]);
  }
}
