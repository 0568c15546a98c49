/* The waking half of sleep.c. */

inline lock() { preempt; !is_locked; is_locked = true }
inline unlock() { preempt; is_locked = false }

inline unpark() {
  preempt; searchers++;
  preempt; chosen = parked[parked_count]; parked[parked_count] = 0; parked_count--;
  preempt; is_parked[chosen] = false
}

inline wake(sleeper) { preempt; is_woken[sleeper] = true }

/* Leaves the enclosing loop unless a searcher is lacking. */
inline require_lack_of_searcher() {
  preempt;
  if
  :: parked_count == 0 -> break
  :: else
  fi;
  preempt;
  if
  :: searchers != 0 -> break
  :: else
  fi
}

inline ensure_searcher() {
  do
  :: require_lack_of_searcher();
     lock();
     do
     ::
#if !NO_RECHECK_UNDER_LOCK
        require_lack_of_searcher();
#endif
        assert(parked_count > 0);
        unpark();
        break
     od;
     unlock();
     if
     :: chosen != 0 -> wake(chosen); chosen = 0
     :: else
     fi;
     break
  od
}

inline stop_searchers() {
  lock();
  preempt; is_stopping = true;
  do
  :: parked_count > 0 -> unpark(); wake(chosen); chosen = 0
  :: else -> break
  od;
  unlock()
}

/* The load before the CAS only saves time: failing there is failing the CAS a little earlier. */
inline wake_joiner(joiner, reason) {
  preempt;
  if
  :: awaited[joiner] == AWAITING -> awaited[joiner] = reason; has_woken = true; wake(joiner)
  :: else
  fi
}

inline notify(from) {
#if JOINERS > 0 && !NOTIFY_IGNORES_JOINERS
  preempt; target = (sleeping_joiners != 0 -> from : 0);
  do
  :: target > 0 && !has_woken -> wake_joiner(target, WOKEN_FOR_WORK); target--
  :: else -> break
  od;
#endif
  if
  :: has_woken -> has_woken = false; target = 0
  :: else -> ensure_searcher()
  fi
}
