/* search.c, steal.c, and the sleeping half of sleep.c. Dead variables are zeroed, which keeps equal states equal. */
#define QUIET 0
#define OUT_OF_REACH 1
#define HAS_WORK 2

#define admits(scope) (!is_joiner(me) || (scope) >= me)
#ifndef NO_LAST_LOOK
#define NO_LAST_LOOK 0
#endif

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

inline keep_one_counted() {
  do
  :: is_joiner(me) -> break
  :: !is_joiner(me) && is_counted[me] ->
     preempt;
     if
#if LAST_SEARCHER_STEPS_DOWN
     :: searchers--; is_counted[me] = false
#else
     :: searchers > 1 -> searchers--; is_counted[me] = false
#endif
     :: skip
     fi;
     break
  :: else ->
     require_lack_of_searcher();
     preempt; is_counted[me] = searchers == 0; searchers = searchers + is_counted[me];
     break
  od
}

/* The spin time may run out after any round, unless the thread answers for notifications and saw work. */
inline spin() {
  do
  :: preempt;
     if
     :: wait_is_over -> break
     :: else -> steal_round()
     fi;
     if
     :: has_work -> break
     :: else -> keep_one_counted()
     fi;
     if
     :: saw_work || !is_joiner(me) -> saw_work = false
     :: !saw_work || !(is_joiner(me) || is_counted[me]) -> break
     fi
  od;
  saw_work = false
}

inline look_at_everyone() {
  preempt;
  if
  :: !sees_public && is_sealed -> seen = QUIET
  :: !(!sees_public && is_sealed) && !is_joiner(me) -> seen = HAS_WORK
  :: else ->
     seen_top = top; saw_work = sees_public;
     preempt; innermost = owner_scope;
     if
     :: admits((saw_work -> scope_of_entry(innermost, seen_top) : innermost)) -> seen = HAS_WORK
     :: else ->
        seen = (admits(innermost) -> OUT_OF_REACH : QUIET);
        preempt;
        if
        :: top != seen_top -> preempt; seen = (admits(owner_scope) -> HAS_WORK : seen)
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

inline notify_if_work() {
  do
  :: require_lack_of_searcher();
     look_at_everyone();
     if
     :: seen != QUIET -> seen = QUIET; ensure_searcher()
     :: else
     fi;
     break
  od
}

inline stop_counting() {
  if
  :: is_counted[me] -> preempt; assert(searchers > 0); is_counted[me] = false; searchers--; was_last = searchers == 0
  :: else
  fi
}

/* A worker that was woken and has found work may first wake more. */
inline searcher_end() {
#if WAKES_MORE
  if
  :: has_work -> wake_one_worker()
  :: skip
  fi;
#endif
  stop_counting();
  if
#if !NO_SUCCESSOR
  :: was_last -> was_last = false; notify_if_work()
#endif
  :: else -> was_last = false
  fi
}

/* Up to the block. */
inline searcher_park() {
  stop_counting();
#if ONLY_LAST_SEARCHER_LOOKS
  looks = was_last;
#else
  looks = !NO_LAST_LOOK;
#endif
  was_last = false;
#if LOOK_BEFORE_DECLARING
  looks = false; notify_if_work();
#endif
  preempt; is_parked[me] = true; parked_count++;
  preempt; has_parked_bit[me] = true;
  preempt;
  if
#if !NO_RECHECK_OF_STOP
  :: wait_is_over -> unpark(me); has_woken = false
#endif
  :: else ->
     if
     :: looks -> notify_if_work()
     :: else
     fi
  fi;
  looks = false
}

/* Up to the block. */
inline joiner_sleep() {
  preempt; awaited[me] = AWAITING;
  preempt; sleeping_joiners++;
  if
#if NO_JOINER_LOOK
  :: !cannot_help[me]
#else
  :: !cannot_help[me] -> look_at_everyone()
#endif
  :: else -> seen = OUT_OF_REACH
  fi;
  preempt;
  if
#if NO_RECHECK_OF_DONE
  :: seen != HAS_WORK
#else
  :: seen != HAS_WORK && !wait_is_over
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
  bool saw_work, has_work, looks, was_last, has_woken, owes_notification;
  atomic {
    skip;
search:
    if
    :: skip
#if CANNOT_HELP
    :: is_joiner(me) -> cannot_help[me] = true
#endif
    fi;
look_again:
#if CROWDED
    if
    :: !is_joiner(me) && !is_counted[me] -> preempt; searchers++; is_counted[me] = true
    :: else
    fi;
#endif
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
#if WAKES_MORE
    :: !is_joiner(me) -> wake_one_worker() /* Before it searches. */
#endif
    :: !is_joiner(me)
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
