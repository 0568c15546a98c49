/* The steps of pool.pml that wake threads and move places. Each uses its caller's variable `i`, and leaves it 0. */

inline find(condition) {
  i = 0;
  do
  :: i < WORKERS && !(condition) -> i++
  :: else -> break
  od
}

/* ---- Under the places' lock ---- */

inline update_flag() {
  find(is_free(i));
  may_add_worker = (i < WORKERS || (borrowed != NOBODY && !is_worker_wanted));
  i = 0
}

inline grant(granted) {
  borrowed = granted;
  has_borrower = false;
  update_flag()
}

inline grant_or_list(freed) {
  if :: has_borrower -> grant(freed) :: else -> update_flag() fi
}

inline put_to_work(chosen) {
  if :: state[chosen] == THREADLESS -> thread_count++ :: else fi;
  state[chosen] = WORKING
}

inline find_place() {
  find(is_free(i));
  if :: i < WORKERS -> grant(i) :: else -> has_borrower = true; i = 0 fi
}

/* ---- The scheduler ---- */

inline unpark(sleeper) {
  is_parked[sleeper] = false;
  is_counted[sleeper] = true;
  searchers++
}

inline stop_counting() {
  if :: is_counted[self] -> is_counted[self] = false; searchers-- :: else fi
}

/* filch_notify(), and then add_worker() if nobody is parked. */
inline notify() {
  d_step {
    find(is_parked[i]);
    if
    :: searchers == 0 && i < WORKERS -> unpark(i)
    :: searchers == 0 && i == WORKERS && may_add_worker ->
       find(is_free(i));
       if
       :: i < WORKERS -> is_counted[i] = true; searchers++; put_to_work(i)
       :: else -> is_worker_wanted = (borrowed != NOBODY && !NO_RECORD_OF_WANT)
       fi;
       update_flag()
    :: else
    fi;
    i = 0
  }
}

/* The look and the notification are one step. */
inline notify_if(condition) {
  atomic { if :: condition -> notify() :: else fi }
}

/* filch_searcher_end() */
inline end_search(is_diverted) {
  if
  :: is_counted[self] -> stop_counting(); notify_if(searchers == 0 && ((is_diverted && is_over) || tasks > 0))
  :: else
  fi
}

/* ---- Taking the lock ---- */

inline request_place() {
  atomic { if :: borrowed == NOBODY && !has_borrower -> find_place(); must_notify = has_borrower :: else fi }
  atomic { if :: must_notify && !NO_NOTIFY_OF_BORROWER -> notify() :: else fi; must_notify = false }
}

inline give_back(needs_another) {
  d_step {
    place = borrowed;
    borrowed = NOBODY;
    if :: is_worker_wanted || (HOSTED && !HOST_RESTS) -> is_worker_wanted = false; put_to_work(place) :: else fi;
    place = 0;
    if :: needs_another -> find_place() :: else fi;
    update_flag()
  }
}

/* ---- The queue ---- */

inline take_job() {
  atomic { if :: has_job -> has_taken = true; took_fiber = is_fiber(head); head++ :: else fi }
}
