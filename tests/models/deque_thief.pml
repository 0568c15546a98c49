/* thief.c, driven as steal.c drives it. A cursor that is never withdrawn needs no visits, so those are left out then. */

inline visit_cursor() {
#if DETACHES
  visitors++;
  has_cursor = is_attached
#else
  has_cursor = true
#endif
}

inline leave_cursor() {
#if DETACHES
  visitors--
#else
  skip
#endif
}

inline trip() {
  visit_cursor();
  if
  :: has_cursor ->
     d_step { assert(cursor_exists); push_limit = TRIPPED_PUSH }
#if !NO_TRIP_OF_POP
     d_step { assert(cursor_exists); pop_limit = TRIPPED_POP }
#endif
  :: else
  fi;
  atomic { leave_cursor(); has_cursor = false }
}

/* The word is that of the look. A failed CAS leaves the new top in seen_top. */
inline steal_from_ring() {
  do
#if ENTRY_AFTER_CAS
  :: d_step { has_won = top == seen_top; top = top + has_won }
     if
     :: has_won -> entry = memory[SLOT(ring, seen_top)]; take(entry)
     :: else
     fi;
     break
#else
  :: d_step { assert(ring == 0 || grown_ring_exists); entry = memory[SLOT(ring, seen_top)] }
     d_step {
       if
       :: top == seen_top -> top++; take(entry); seen_top = 0; forget_word(me)
       :: top != seen_top && top < seen_split -> seen_top = top
       :: else -> seen_top = 0; forget_word(me)
       fi;
       entry = 0
     }
     if
#if RETRY_IGNORES_WORD
     :: seen_split != 0
#else
     :: seen_split != 0 && word_matches(me)
#endif
     :: else -> break
     fi
#endif
  od;
  atomic { entry = 0; seen_top = 0; ring = 0; forget_word(me) }
}

inline steal() {
  if
  :: memory[RING] == 0 -> steal_from_ring()
  :: else ->
     visitors++;
#if NO_RELOAD_OF_RING
     ring = 1;
#else
     ring = memory[RING];
#endif
     steal_from_ring();
     visitors--
  fi
}

inline ask() {
  if
  :: d_step { word_matches(me); replace_word(ASKED, split); forget_word(me) } trip()
  :: d_step { !word_matches(me); forget_word(me) }
  fi
}

#define forced_split MAX(seen_split, seen_bottom)

inline seal_at_bottom() {
  visit_cursor();
  d_step { assert(!has_cursor || cursor_exists); seen_bottom = (has_cursor -> memory[BOTTOM] : 0) }
  leave_cursor();
  d_step {
#if FORCE_RELOADS_WORD
    load_word(me);
#endif
    if
#if FORCE_WITHOUT_SEAL
    :: has_cursor && word_matches(me) -> replace_word(ASKED, forced_split)
#else
    :: has_cursor && word_matches(me) -> replace_word(SEALED, forced_split)
#endif
    :: else
    fi;
    has_cursor = false; seen_bottom = 0; forget_word(me)
  }
}

inline force() {
  if
  :: d_step { state == ASKED; load_word(me) }
#if !NO_RETRIP
     trip();
#endif
#if !NO_HEAVY_FENCE
     is_drained;
#endif
     seal_at_bottom()
  :: else
  fi
}

/* The scheduler asks only when nothing is public, but the deque allows it at any time. */
#if ASKS_EARLY
#define may_demand true
#else
#define may_demand (seen_split <= seen_top)
#endif

proctype thief(byte me) {
  byte seen_top, seen_split, seen_state, seen_bottom, entry;
  bit ring, has_cursor, has_won;
  do
  :: d_step { needs_notify = needs_notify & ~bit_of(me); seen_top = top }
     atomic {
       load_word(me);
       if
       :: seen_split == seen_top + 1 -> forget_word(me); goto stealing /* There can be no second try. */
       :: seen_split > seen_top + 1 -> seen_state = 0; goto stealing
       :: may_demand && seen_state == OPEN -> seen_top = 0; goto asking
       :: may_demand && seen_state == ASKED -> seen_top = 0; forget_word(me); goto forcing
       :: seen_split <= seen_top && seen_state == SEALED -> seen_top = 0; forget_word(me); goto end_asleep
       fi
     }
stealing:
     steal();
     goto next_look;
asking:
     ask();
     goto next_look;
forcing:
#if NO_FORCE
end_waiting:
     state != ASKED;
#else
     force();
#endif
     goto next_look;
end_asleep:
     needs_notify & bit_of(me);
next_look:
  od
}
