/* Each case holds threads at the deque's race points, so that it plays one interleaving every time. */
#include "deque/split_word.h"
#include "tests/deque/concurrent/actor.h"
#include "tests/deque/fixture.h"
#include "tests/deque/ring_memory.h"

enum { LATE_ENTRY = 99 };

static fixture f;
static actor owner, thief;

static intptr_t stealing(void) { return steal(&f); }
static intptr_t asking(void) { return ask(&f); }
static intptr_t forcing(void) { return force_with(&f, no_fence_needed); }
static intptr_t popping(void) { return pop(&f); }
static intptr_t pushing(void) { return push(&f, LATE_ENTRY).succeeded; }
static intptr_t finishing_push(void) { return filch_deque_finish_push(&f.deque).succeeded; }
static intptr_t detaching(void) { return filch_deque_detach(&f.deque, thrd_yield); }

/* Leaves 2 to `last` private, and the owner asked for them. */
static void set_up_asked(uint32_t capacity, intptr_t last) {
  set_up(&f, FILCH_DEQUE_SPLIT, capacity, 0);
  push_range(&f, 1, last);
  REQUIRE(steal(&f) == 1 && ask(&f));
}

static void thief_keeps_its_entry_through_growth(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 2, 1);
  push_range(&f, 1, 3);
  actor_start(&thief, stealing, "steal: ring loaded");
  push_range(&f, 4, 40);
  REQUIRE(actor_finish(&thief) == 1);
  pop_range(&f, 40, 2);
}

static void entry_stolen_during_growth_is_not_revived_by_its_copy(void) {
  set_up(&f, FILCH_DEQUE_FENCED, 4, 0);
  push_range(&f, 1, 3);
  actor_start(&owner, pushing, "grow: copied");
  steal_range(&f, 1, 2);
  REQUIRE(actor_finish(&owner) && pop(&f) == LATE_ENTRY && pop(&f) == 3);
}

static void stale_thief_fails_after_its_slot_is_reused(void) {
  set_up(&f, FILCH_DEQUE_FENCED, 2, 0);
  push_range(&f, 1, 1);
  actor_start(&thief, stealing, "steal: ring loaded");
  REQUIRE(pop(&f) == 1);
  push_range(&f, 2, 2);
  REQUIRE(pop(&f) == 2);
  push_range(&f, 3, 3);
  REQUIRE(actor_finish(&thief) == NOTHING && pop(&f) == 3);
}

static void shrinking_spares_the_ring_that_a_thief_holds(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, LARGEST_KEPT, 0);
  push_range(&f, 1, LARGEST_KEPT);
  actor_start(&thief, stealing, "steal: ring loaded");
  pop_range(&f, LARGEST_KEPT, 1);
  REQUIRE(capacity_of(&f) == LARGEST_KEPT && live_rings() == 2);
  REQUIRE(actor_finish(&thief) == NOTHING);
  REQUIRE(pop(&f) == NOTHING && live_rings() == 1);
}

static void thief_cannot_take_a_skipped_index(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 5);
  actor_start(&thief, stealing, "look: top loaded");
  REQUIRE(pop(&f) == NOTHING && filch_deque_look(&f.deque).top == 8);
  actor_advance(&thief, "steal: entry read");
  REQUIRE(actor_finish(&thief) == NOTHING);
}

static void thief_that_loses_to_another_takes_the_next_entry(void) {
  set_up(&f, FILCH_DEQUE_FENCED, 8, 0);
  push_range(&f, 1, 3);
  actor_start(&thief, stealing, "steal: entry read");
  steal_range(&f, 1, 2);
  REQUIRE(actor_finish(&thief) == 3);
}

static void second_try_spares_an_entry_that_the_owner_has_taken(void) {
  set_up(&f, FILCH_DEQUE_FENCED, 8, 0);
  push_range(&f, 1, 2);
  actor_start(&thief, stealing, "steal: entry read");
  REQUIRE(pop(&f) == 2 && steal(&f) == 1);
  REQUIRE(actor_finish(&thief) == NOTHING);
}

static void owner_wins_the_last_entry(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 1);
  actor_start(&thief, stealing, "steal: entry read");
  REQUIRE(pop(&f) == 1 && actor_finish(&thief) == NOTHING);
}

static void thief_wins_the_last_entry(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 1);
  actor_start(&owner, popping, "pop: last entry");
  REQUIRE(steal(&f) == 1 && actor_finish(&owner) == NOTHING);
}

static void two_steals_overtake_a_public_take(void) {
  set_up(&f, FILCH_DEQUE_FENCED, 8, 0);
  push_range(&f, 1, 2);
  actor_start(&owner, popping, "settle: limits written");
  REQUIRE(steal(&f) == 1);
  actor_start(&thief, stealing, "steal: entry read");
  actor_advance(&owner, "pop: last entry");
  REQUIRE(actor_finish(&thief) == 2 && actor_finish(&owner) == NOTHING);
}

static void force_fails_once_the_owner_has_reset_its_limits(void) {
  set_up_asked(16, 8);
  actor_start(&thief, forcing, "force: bottom read");
  pop_range(&f, 8, 6);
  REQUIRE(actor_finish(&thief));
  steal_range(&f, 2, 4);
  REQUIRE(steal(&f) == NOTHING && pop(&f) == 5);
}

static void owner_that_reset_its_limits_over_a_winning_force_settles_again(void) {
  set_up_asked(16, 8);
  actor_start(&thief, forcing, "force: tripped");
  actor_start(&owner, pushing, "settle: limits written");
  REQUIRE(actor_finish(&thief));
  steal_range(&f, 2, 8);
  REQUIRE(steal(&f) == LATE_ENTRY && actor_finish(&owner));
}

/* The owner brings back the very split and state that the thief read, while the epoch wraps. */
static void epoch_tells_a_new_request_from_an_old_one(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 16, 0);
  atomic_fetch_sub_explicit(&f.deque.split_word, UINT64_C(4) << FILCH_EPOCH_SHIFT, memory_order_relaxed);
  push_range(&f, 1, 2);
  REQUIRE(ask(&f));
  const uint64_t before = filch_deque_look(&f.deque).split_word;
  actor_start(&thief, forcing, "force: bottom read");
  REQUIRE(pop(&f) == 2);
  push_range(&f, 3, 3);
  REQUIRE(pop(&f) == 3 && ask(&f));
  const uint64_t after = filch_deque_look(&f.deque).split_word;
  REQUIRE(after < before && (uint32_t)after == (uint32_t)before);
  REQUIRE(actor_finish(&thief) && public_count(&f) == 1 && pop(&f) == 1);
}

static void force_trips_for_an_asker_that_has_stalled(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 3);
  actor_start(&thief, asking, "ask: state written");
  force(&f);
  steal_range(&f, 1, 3);
  REQUIRE(pop(&f) == NOTHING && actor_finish(&thief));
}

static void force_leaves_the_entry_that_a_pop_has_claimed(void) {
  set_up_asked(8, 4);
  actor_start(&owner, popping, "settle: limits written");
  force(&f);
  steal_range(&f, 2, 3);
  REQUIRE(steal(&f) == NOTHING && actor_finish(&owner) == 4);
}

static void pop_yields_the_entry_that_a_force_saw_first(void) {
  set_up_asked(8, 4);
  actor_start(&thief, forcing, "force: bottom read");
  actor_start(&owner, popping, "settle: limits written");
  REQUIRE(actor_finish(&thief));
  steal_range(&f, 2, 4);
  REQUIRE(actor_finish(&owner) == NOTHING);
}

static void force_does_not_lower_split_for_a_public_take(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 1);
  REQUIRE(ask(&f));
  actor_start(&owner, popping, "pop: last entry");
  force(&f);
  REQUIRE(steal(&f) == 1 && actor_finish(&owner) == NOTHING);
}

static void push_that_a_force_missed_is_published_by_its_owner(void) {
  set_up_asked(8, 2);
  actor_start(&thief, forcing, "force: bottom read");
  actor_start(&owner, pushing, "settle: limits written");
  REQUIRE(actor_finish(&thief) && steal(&f) == 2 && is_quiet(&f));
  REQUIRE(actor_finish(&owner) && steal(&f) == LATE_ENTRY);
}

static void refused_push_counts_as_kept_if_it_was_forced_out_and_stolen(void) {
  set_up_asked(4, 3);
  push_range(&f, 4, 4);
  REQUIRE(ask(&f));
  int64_t end = 0;
  REQUIRE(!filch_detail_cursor_push(&f.cursor, (void *)5, &end));
  force(&f);
  refuse_rings(true);
  actor_start(&owner, finishing_push, "settle: limits written");
  steal_range(&f, 2, 5);
  REQUIRE(actor_finish(&owner));
  refuse_rings(false);
}

static void detach_waits_for_a_visitor(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 3);
  actor_start(&thief, asking, "visit: cursor loaded");
  actor_start(&owner, detaching, "detach: waiting");
  actor_advance(&owner, "detach: waiting");
  REQUIRE(actor_finish(&thief) && actor_finish(&owner));
  filch_deque_attach(&f.deque, &f.cursor);
  pop_range(&f, 3, 1);
}

static void late_visitor_leaves_a_detached_cursor_alone(void) {
  set_up(&f, FILCH_DEQUE_SPLIT, 8, 0);
  push_range(&f, 1, 3);
  actor_start(&thief, asking, "ask: state written");
  REQUIRE(filch_deque_detach(&f.deque, thrd_yield));
  filch_cursor_set_limits(&f.cursor, 7, 7, 7);
  REQUIRE(actor_finish(&thief) && atomic_load_explicit(&f.cursor.pop_limit, memory_order_relaxed) == 7);
  filch_deque_attach(&f.deque, &f.cursor);
  pop_range(&f, 3, 1);
}

static void force_from_before_a_change_of_owner_fails(void) {
  set_up_asked(8, 3);
  actor_start(&thief, forcing, "force: tripped");
  REQUIRE(filch_deque_detach(&f.deque, thrd_yield));
  filch_deque_attach(&f.deque, &f.cursor);
  push_range(&f, 4, 6);
  REQUIRE(actor_finish(&thief) && public_count(&f) == 3);
  pop_range(&f, 6, 2);
}

/* Each case accounts for all its entries. */
static void run(const char *name, void (*play)(void)) {
  fprintf(stderr, "%s\n", name);
  play();
  REQUIRE(filch_deque_size(&f.deque) == 0 && steal(&f) == NOTHING && pop(&f) == NOTHING && is_quiet(&f));
  tear_down(&f);
  REQUIRE(live_rings() == 0);
}

#define RUN(play) run(#play, play)

int main(void) {
  RUN(thief_keeps_its_entry_through_growth);
  RUN(entry_stolen_during_growth_is_not_revived_by_its_copy);
  RUN(stale_thief_fails_after_its_slot_is_reused);
  RUN(shrinking_spares_the_ring_that_a_thief_holds);
  RUN(thief_cannot_take_a_skipped_index);
  RUN(thief_that_loses_to_another_takes_the_next_entry);
  RUN(second_try_spares_an_entry_that_the_owner_has_taken);
  RUN(owner_wins_the_last_entry);
  RUN(thief_wins_the_last_entry);
  RUN(two_steals_overtake_a_public_take);
  RUN(force_fails_once_the_owner_has_reset_its_limits);
  RUN(owner_that_reset_its_limits_over_a_winning_force_settles_again);
  RUN(epoch_tells_a_new_request_from_an_old_one);
  RUN(force_trips_for_an_asker_that_has_stalled);
  RUN(force_leaves_the_entry_that_a_pop_has_claimed);
  RUN(pop_yields_the_entry_that_a_force_saw_first);
  RUN(force_does_not_lower_split_for_a_public_take);
  RUN(push_that_a_force_missed_is_published_by_its_owner);
  RUN(refused_push_counts_as_kept_if_it_was_forced_out_and_stolen);
  RUN(detach_waits_for_a_visitor);
  RUN(late_visitor_leaves_a_detached_cursor_alone);
  RUN(force_from_before_a_change_of_owner_fails);
  return EXIT_SUCCESS;
}
