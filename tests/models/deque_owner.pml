/* cursor.h, owner.c and ring.c. The variables `bottom` and `ring` are the owner's view of what only it writes. */
#define AFTER_PUSH 0
#define AFTER_POP 1
#define TO_SEAL 2

#define set_bottom(index) atomic { bottom = index; store(BOTTOM, bottom) }

inline set_limits() {
  d_step { is_drained; push_limit = (seals -> TRIPPED_PUSH : MIN(lap, seen_top) + capacity_of(ring)) }
  pop_limit = (seals -> TRIPPED_POP : MAX(MAX(lap, next_split), (ring == 1 -> seen_top + 1 : 0)))
}

#define old_split MIN(MAX(seen_split, seen_top), bottom)
#define is_wanted (seen_state != OPEN || seen_top >= old_split)
#define shares_all(when) (is_fenced || when == TO_SEAL)
#if NO_NOTIFY_OF_PUBLISHING
#define is_notified false
#else
#define is_notified (next_split > old_split || (seen_state == SEALED && !seals))
#endif

inline settle(when) {
  d_step { lap = bottom - bottom % capacity_of(ring); load_word(OWNER) }
  do
  :: d_step {
       seen_top = top;
       next_split = (shares_all(when) -> bottom : old_split + (is_wanted -> (bottom - old_split + 1) / 2 : 0));
       seals = shares_all(when) || (is_wanted && next_split == bottom && when == AFTER_POP)
     }
#if !LIMITS_AFTER_CAS
     set_limits();
#endif
     atomic {
       is_drained;
       if
#if SETTLE_WITHOUT_CAS
       :: true ->
#else
       :: word_matches(OWNER) ->
#endif
          replace_word((seals -> SEALED : OPEN), next_split);
          needs_notify = (is_notified -> bit_of(THIEVES) - 1 : needs_notify);
          forget_word(OWNER);
#if !LIMITS_AFTER_CAS
          seen_top = 0; next_split = 0; seals = false;
#endif
          break
       :: else -> load_word(OWNER); seen_top = 0; next_split = 0; seals = false
       fi
     }
  od;
#if LIMITS_AFTER_CAS
  set_limits();
#endif
}

inline ring_shrink() {
  if
  :: grown_ring_exists ->
     d_step { is_drained; memory[RING] = 0; ring = 0 }
#if SHRINK_IGNORES_VISITORS
     grown_ring_exists = false
#else
     grown_ring_exists = visitors != 0
#endif
  :: else
  fi
}

#define left_in_lap(index) (CAPACITY - (index) % CAPACITY)
#define fresh(index) (left_in_lap(index) < CAPACITY / 2 -> (index) + left_in_lap(index) : (index))

inline settle_empty() {
  ring_shrink();
  if
  :: fresh(bottom + 1) != bottom + 1 ->
#if SKIP_BOTTOM_FIRST
     set_bottom(fresh(bottom + 1));
     d_step { is_drained; top = bottom }
#else
     d_step { is_drained; top = fresh(bottom + 1) }
     set_bottom(fresh(bottom + 1))
#endif
  :: else -> set_bottom(bottom + 1)
  fi;
  settle(AFTER_POP)
}

/* Leaves `entry` zero. A refused push and a pop both count as taking it. */
inline finish_pop() {
  taken_up_to = top;
  if
  :: taken_up_to < bottom ->
     settle(AFTER_POP);
#if !NO_FENCE_IN_TAKE
     taken_up_to = top
#endif
  :: else
  fi;
  if
  :: d_step { taken_up_to < bottom; take(entry); entry = 0; taken_up_to = 0 }
  :: else ->
     d_step {
       is_drained || taken_up_to != bottom;
       if
#if LAST_ENTRY_WITHOUT_CAS
       :: taken_up_to == bottom -> top = bottom + 1; take(entry)
#else
       :: taken_up_to == bottom && top == bottom -> top++; take(entry)
#endif
       :: else
       fi;
       entry = 0; taken_up_to = 0
     }
     settle_empty()
  fi
}

inline ring_grow() {
  d_step {
    grown_ring_exists = true;
    for (place : SLOTS(1) .. SLOTS(1) + capacity_of(1) - 1) { memory[place] = 0 }
    ring = 1
  }
#if RING_BEFORE_COPIES
  store(RING, 1);
#endif
  do
  :: atomic {
       taken_up_to < bottom;
       d_step { load_own(SLOT(0, taken_up_to), entry) }
       store(SLOT(1, taken_up_to), entry);
       taken_up_to++
     }
  :: else -> break
  od;
#if !RING_BEFORE_COPIES
  store(RING, 1);
#endif
}

inline finish_push() {
  taken_up_to = top;
  if
  :: bottom - taken_up_to < capacity_of(ring)
  :: bottom - taken_up_to >= capacity_of(ring) && !grown_ring_exists -> ring_grow()
  :: bottom - taken_up_to >= capacity_of(ring) ->
     set_bottom(bottom - 1);
#if REFUSAL_WITHOUT_TAKE
     d_step { take(entry); entry = 0 }
     goto next_operation
#else
     goto slow_pop
#endif
  fi;
  atomic { taken_up_to = 0; entry = 0 }
  settle(AFTER_PUSH)
}

#define aimed_slot(index) (SLOTS(ring) + (index) - lap)

inline push() {
  d_step {
    assert(bottom >= lap && bottom < lap + capacity_of(ring));
    entry = OPERATIONS - operations_left;
    queued = queued | bit_of(entry)
  }
#if NO_BARRIER_IN_PUSH
  is_fast = bottom + 1 < push_limit;
#endif
#if NO_RELEASE_IN_PUSH
  set_bottom(bottom + 1);
  store(aimed_slot(bottom - 1), entry);
#else
  store(aimed_slot(bottom), entry);
  set_bottom(bottom + 1);
#endif
#if !NO_BARRIER_IN_PUSH
  is_fast = bottom < push_limit;
#endif
  if
  :: d_step { is_fast; is_fast = false; entry = 0 }
  :: else -> finish_push()
  fi
}

inline pop() {
  d_step { load_own(SLOT(ring, bottom - 1), entry) }
#if NO_BARRIER_IN_POP
  is_fast = bottom - 1 >= pop_limit;
  set_bottom(bottom - 1);
#else
  set_bottom(bottom - 1);
  is_fast = bottom >= pop_limit;
#endif
  if
  :: d_step { is_fast; is_fast = false; take(entry); entry = 0 }
  :: else -> goto slow_pop
  fi
}

/* The thread exits, which frees its cursor, and another takes over. */
inline detach_and_attach() {
  settle(TO_SEAL);
  atomic { is_drained; is_attached = false }
#if !DETACH_IGNORES_VISITORS
  visitors == 0;
#endif
  cursor_exists = false;
  d_step {
    cursor_exists = true;
    bottom = split;
    memory[BOTTOM] = split;
    push_limit = TRIPPED_PUSH;
    pop_limit = TRIPPED_POP
  }
  is_attached = true
}

/* A script fixes the operations, so that there can be more. It is binary, with 1 for a push and 0 for a pop. */
#ifdef SCRIPT
#define may(bit) (operations_left > 0 && ((SCRIPT >> (operations_left - 1)) & 1) == bit)
#else
#define may(bit) (operations_left > 0)
#endif

proctype owner() {
  byte operations_left = OPERATIONS, bottom = FIRST_INDEX, lap = FIRST_INDEX - FIRST_INDEX % CAPACITY;
  byte entry, taken_up_to, seen_top, seen_split, seen_state, next_split, changed_at;
  bit ring, seals, is_fast, is_fenced;
next_operation:
  do
  :: atomic { may(1); operations_left-- } push()
  :: atomic { may(0); operations_left-- } pop()
#if DETACHES
  :: atomic { operations_left > 0; operations_left-- } detach_and_attach()
#endif
#if CHANGES_MODE
  :: atomic { changed_at != operations_left; changed_at = operations_left; is_fenced = !is_fenced }
#endif
  :: atomic { operations_left = 0; bottom = 0; lap = 0; is_fenced = false; changed_at = 0; goto blocked }
  od;
slow_pop:
  finish_pop();
  goto next_operation;
blocked:
}
