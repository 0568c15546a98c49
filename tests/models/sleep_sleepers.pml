/* search.c, steal_round.c, and the sleeping half of sleep.c. Dead variables are zeroed, which keeps equal states equal. */
#define QUIET 0
#define OUT_OF_REACH 1
#define PROMISING 2

#define admits(scope) (!is_joiner(me) || (scope) >= me)
#define wait_is_over (is_joiner(me) -> memory[IS_DONE(me)] : is_stopping)
#define should_sleep (is_joiner(me) -> awaited[me] == AWAITING : is_parked[me])

#define sees_public (memory[SPLIT] > top)

/* With no joiners, there is only the root scope. */
#if JOINERS > 0
#define preempt_at_scope preempt
#else
#define preempt_at_scope skip
#endif

inline steal() {
  seen_top = top;
  preempt_at_scope; innermost = owner_scope; scope = scope_of_entry(innermost, seen_top);
  if
  :: admits(scope) ->
     preempt; saw_work = true; has_work = top == seen_top; top = top + has_work; seen_top = 0;
     if
#if !NO_NOTIFICATION_OF_UNCOVERED
     :: has_work ->
#if !SCOPE_READ_BEFORE_CAS
        preempt_at_scope; innermost = owner_scope;
#endif
        if
        :: scope != innermost -> notify(innermost)
        :: else
        fi
#else
     :: has_work
#endif
     :: else
     fi
  :: else
  fi;
  seen_top = 0; innermost = 0; scope = 0
}

inline steal_round() {
  preempt;
  if
  :: sees_public -> steal()
  :: !sees_public && !is_sealed ->
     preempt;
     if
     :: admits(owner_scope) -> saw_work = true; memory[SPLIT] = bottom; is_sealed = true /* Ask, and force. */
     :: else
     fi
  :: else
  fi
}

/* The spin time may run out after any round that sees no work. */
inline spin() {
  do
  :: preempt;
     if
     :: wait_is_over -> break
     :: else -> steal_round()
     fi;
     if
     :: saw_work && !has_work && !looks_once -> saw_work = false
     :: else -> break
     fi
  od;
  saw_work = false; looks_once = false
}

inline survey() {
  preempt;
  if
  :: !sees_public && is_sealed -> seen = QUIET
  :: !(!sees_public && is_sealed) && !is_joiner(me) -> seen = PROMISING
  :: else ->
     seen_top = top; saw_work = sees_public;
     preempt; innermost = owner_scope;
     if
     :: admits((saw_work -> scope_of_entry(innermost, seen_top) : innermost)) -> seen = PROMISING
     :: else ->
        seen = (admits(innermost) -> OUT_OF_REACH : QUIET);
        preempt;
        if
        :: top != seen_top -> preempt; seen = (admits(owner_scope) -> PROMISING : seen)
        :: else
        fi
     fi;
     seen_top = 0; saw_work = false; innermost = 0
  fi
}

inline block_while() {
  do
  ::
#if !COUNT_READ_AFTER_CHECK
     preempt; is_woken[me] = false;
#endif
     preempt;
     if
     :: should_sleep
     :: else -> break
     fi;
#if COUNT_READ_AFTER_CHECK
     preempt; is_woken[me] = false;
#endif
     is_asleep[me] = true;
end_asleep:
     is_woken[me];
     is_asleep[me] = false
  od
}

inline searcher_end() {
  preempt; searchers--;
#if !NO_SUCCESSOR
  if
  :: searchers == 0 -> ensure_searcher()
#if MAY_BE_POOL
  :: searchers == 0 ->
     survey();
     if
     :: seen != QUIET -> seen = QUIET; ensure_searcher()
     :: else
     fi
#endif
  :: else
  fi
#endif
}

/* Up to the block. */
inline searcher_park() {
  lock();
#if !NO_STOP_CHECK_UNDER_LOCK
  if
  :: is_stopping -> unlock(); goto look_again
  :: else
  fi;
#endif
#if UNCOUNTED_BEFORE_PARKED
  preempt; searchers--; was_last = searchers == 0;
  if
  :: was_last -> survey(); was_last = false
  :: else
  fi;
  preempt; parked_count++; parked[parked_count] = me; is_parked[me] = true;
#else
  preempt; parked_count++; parked[parked_count] = me; is_parked[me] = true;
  preempt; assert(searchers > 0); searchers--; was_last = searchers == 0;
#endif
  unlock();
  if
#if NO_LAST_SURVEY
  :: was_last -> was_last = false
#else
  :: was_last -> was_last = false; survey()
#endif
  :: else
  fi;
  if
  :: seen != QUIET -> seen = QUIET; ensure_searcher()
  :: else
  fi
}

/* Up to the block. */
inline joiner_sleep() {
  preempt; awaited[me] = AWAITING;
  preempt; sleeping_joiners++;
  if
#if NO_JOINER_SURVEY
  :: !cannot_help[me]
#else
  :: !cannot_help[me] -> survey()
#endif
  :: else -> seen = OUT_OF_REACH
  fi;
  preempt;
  if
#if NO_RECHECK_OF_DONE
  :: seen != PROMISING
#else
  :: seen != PROMISING && !wait_is_over
#endif
  :: else -> seen = QUIET; goto joiner_is_awake
  fi;
#if !DROPPED_WHEN_OUT_OF_REACH
  if
  :: owes_notification && seen == OUT_OF_REACH -> notify(me - 1)
  :: else
  fi;
#endif
  owes_notification = false; seen = QUIET
}

#if DROPPED_WITH_WORK
#define pays_notification (owes_notification && !has_work)
#elif DROPPED_AT_END_OF_WAIT
#define pays_notification (owes_notification && has_work)
#else
#define pays_notification owes_notification
#endif

proctype thread(byte me) {
  byte seen_top, innermost, scope, seen, target, chosen;
  bool saw_work, has_work, looks_once, was_last, has_woken, owes_notification;
  atomic {
    skip;
search:
    if
    :: !is_joiner(me) -> preempt; looks_once = searchers >= MOST_SEARCHERS; searchers++
    :: is_joiner(me)
#if CANNOT_HELP
    :: is_joiner(me) -> cannot_help[me] = true
#endif
    fi;
look_again:
    if
    :: !cannot_help[me] -> spin()
    :: else
    fi;
    /* No preemption here: the wait only ever ends, and sleeping checks it again. */
    if
    :: has_work || wait_is_over -> goto search_is_over
    :: else
    fi;
    if
#if JOINERS > 0
    :: is_joiner(me) -> joiner_sleep()
#endif
    :: !is_joiner(me) -> searcher_park()
    fi;
    block_while();
joiner_is_awake:
    if
    :: is_joiner(me) ->
       preempt; owes_notification = owes_notification || awaited[me] == WOKEN_FOR_WORK; awaited[me] = AWAKE;
       preempt; sleeping_joiners--
    :: else
    fi;
    goto look_again;
search_is_over:
    if
    :: !is_joiner(me) -> searcher_end()
    :: is_joiner(me) && pays_notification -> notify(me - 1)
    :: else
    fi;
    owes_notification = false;
    if
    :: has_work -> has_work = false; goto search
    :: has_work = false /* The work blocks for good, or the wait is over. */
    fi
  }
}
