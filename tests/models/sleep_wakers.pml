/* The waking half of sleep.c. The includer defines THREADS and JOINERS; the other threads are idle workers. */

byte searchers, parked_count;
bool has_parked_bit[1 + THREADS], is_parked[1 + THREADS], is_counted[1 + THREADS];

/* Whether the thread's futex word has changed since it last read it. */
bool is_woken[1 + THREADS];

inline wake(sleeper) { preempt; is_woken[sleeper] = true }

/* Sets has_woken if this thread cleared the bit. The load before that only saves time. */
inline unpark(worker) {
  preempt;
  if
  :: has_parked_bit[worker] ->
     has_parked_bit[worker] = false;
#if RELEASED_BEFORE_COUNTED
     preempt; is_counted[worker] = true; is_parked[worker] = false;
#endif
     preempt; parked_count--;
     preempt; searchers++;
#if !RELEASED_BEFORE_COUNTED
     preempt; assert(is_parked[worker] && !is_counted[worker]); is_counted[worker] = true; is_parked[worker] = false;
#endif
     has_woken = true
  :: else
  fi
}

inline wake_one_worker() {
  chosen = JOINERS + 1;
  do
  :: chosen <= THREADS && !has_woken ->
     unpark(chosen);
     if
     :: has_woken -> wake(chosen)
     :: else -> chosen++
     fi
  :: else -> break
  od;
  chosen = 0; has_woken = false
}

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
  :: require_lack_of_searcher(); wake_one_worker(); break
  od
}

inline wake_all_workers() {
  for (chosen : JOINERS + 1 .. THREADS) {
    unpark(chosen);
    if
    :: has_woken -> has_woken = false; wake(chosen)
    :: else
    fi
  }
  chosen = 0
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
