/* The deque: an owner that makes any OPERATIONS operations and then blocks for good, against THIEVES thieves.
 *
 * No entry may be taken twice, and nothing freed may be touched. Thieves sleep on seeing the deque quiet, and wake only
 * when the owner notifies them; once they all sleep, every entry must have been taken.
 *
 * Each step holds at most one access to shared memory. Inlines bear the names of the functions that they follow, and
 * zero their dead variables, which keeps equal states equal. The file `checks` sets the parameters and the mutants,
 * which are 0 unless defined. */
#ifndef CAPACITY
#define CAPACITY 4
#endif
#ifndef FIRST_INDEX
#define FIRST_INDEX 8
#endif

#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* Ring 0 is the first. Ring 1 is both the largest, so that pushes are refused, and oversized, so that it is freed. */
#define capacity_of(ring) (CAPACITY << (ring))
#define BOTTOM 0
#define RING 1
#define SLOTS(ring) (2 + (ring) * CAPACITY)
#define SLOT(ring, index) (SLOTS(ring) + (index) % capacity_of(ring))
byte memory[2 + 3 * CAPACITY];

#include "store_buffer.pml"

#define TRIPPED_PUSH 0
#define TRIPPED_POP 255
byte push_limit = TRIPPED_PUSH, pop_limit = TRIPPED_POP;
byte top = FIRST_INDEX, visitors;
bool is_attached = true, cursor_exists = true, grown_ring_exists;

/* The split word. An epoch that never repeats is, to each thread, one bit: is the word still the one that it read? */
#define SEALED 0
#define OPEN 1
#define ASKED 2
#define OWNER THIEVES
byte split = FIRST_INDEX, state = SEALED, has_current_word;

/* Entry n is bit n. Nothing is ever pushed as entry 0, which is what a fresh slot holds. */
byte queued;
byte needs_notify;

#define bit_of(n) (1 << (n))

inline take(entry) {
  assert(queued & bit_of(entry));
  queued = queued & ~bit_of(entry)
}

inline load_word(me) {
  seen_split = split;
  seen_state = state;
  has_current_word = has_current_word | bit_of(me)
}

inline forget_word(me) {
  seen_split = 0;
  seen_state = 0;
  has_current_word = has_current_word & ~bit_of(me)
}

#if NO_EPOCH
#define word_matches(me) (split == seen_split && state == seen_state)
#else
#define word_matches(me) (has_current_word & bit_of(me))
#endif

#define replace_word(new_state, new_split) state = new_state; split = new_split; has_current_word = 0

#include "deque_owner.pml"
#include "deque_thief.pml"

init {
  atomic {
    memory[BOTTOM] = FIRST_INDEX;
    run owner();
    byte number;
    for (number : 0 .. THIEVES - 1) { run thief(number) }
  }
  timeout;
  assert(queued == 0 && state == SEALED && visitors == 0)
}
