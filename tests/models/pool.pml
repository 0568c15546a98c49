/* A pool's wait: pool/workers.c, the files of pool/places.h, and fiber/carrier.c. There are WORKERS places, and THREADS at first.
 *
 * A submitter queues JOBS jobs. The bits of FIBERS say which are fibers. A plain job may block for good, as long as one
 * place stays unblocked. A fiber may suspend once, and is then woken from outside. With SPAWNS it may first leave a
 * task, and is woken only when a worker has stolen that task. Idle workers park, and with RETIRES may retire.
 * With HOSTED, the carrier stands for the only worker's thread while that rests, so no other thread may grant it a place.
 *
 * When nothing can move, every job must have started, every fiber must have ended, and no place may have had two users.
 *
 * Every access here is sequentially consistent or under a lock, so there are no store buffers. The scheduler's sleep is
 * cut down to what sleep.pml proves of it. There is one carrier, and turns may end at any time. The file `checks` sets
 * the parameters and the mutants. */
#include "pool_switches.pml"

#define NOBODY 255

/* ---- The queue ---- */
#define NO_DEMAND 0
#define DEMAND 1
#define ANSWERED 2
byte demand, head, tail;
#define is_fiber(job) (FIBERS >> (job) & 1)
#define has_job (head < tail)

/* ---- Places. Each step that changes these is under their lock. ---- */
#define RESTING 0
#define THREADLESS 1
#define WORKING 2
byte state[WORKERS], thread_count = THREADS;
byte borrowed = NOBODY; /* The carrier's place. */
bool has_borrower, is_worker_wanted, may_add_worker;
#define is_free(place) (state[place] != WORKING && borrowed != place)

/* ---- The scheduler ---- */
bool is_parked[WORKERS], is_counted[WORKERS];
byte searchers, tasks;
#define is_over (demand == DEMAND || has_borrower)

/* ---- Fibers ---- */
bool is_carrier_idle = true; /* The mark in its inbox. */
byte ready, sleeping, live_fibers;
bool has_suspended, is_handed_over;

byte blocked_jobs;
bool is_in_job[WORKERS];

#include "pool_places.pml"

inline notify_of_jobs() {
  demand = DEMAND;
  notify()
}

/* The second half of filch_pool_end_look(). The head lock is left out, which only allows more runs. */
inline end_look() {
  if
  :: has_job -> if :: NO_SUCCESSOR -> demand = NO_DEMAND :: else -> notify_of_jobs() fi
  :: else ->
     demand = NO_DEMAND;
     if :: has_job && !NO_SECOND_LOOK -> notify_of_jobs() :: else fi
  fi
}

inline make_ready() {
  atomic { sleeping > 0 && tasks == 0 -> sleeping--; ready++; was_idle = is_carrier_idle; is_carrier_idle = false }
  if :: was_idle -> was_idle = false; request_place() :: else fi
}

proctype submitter() {
  byte i;
  do
  :: atomic { tail < JOBS -> tail++ }
     if :: demand == NO_DEMAND -> notify_of_jobs() :: else fi
  :: else -> break
  od
}

/* A timer, a channel, or the end of the stolen task. */
proctype waker() {
  byte i;
  bool was_idle, must_notify;
end:
  do
  :: make_ready()
  od
}

proctype worker(byte self) {
  byte i;
  bool is_new_turn, has_taken, took_fiber;
end_without_place:
  atomic { state[self] == WORKING -> is_new_turn = true }

search: /* filch_work_until() */
  if
  :: atomic { is_over -> end_search(false) }
  :: atomic { tasks > 0 -> tasks--; end_search(true); goto search } /* The wait may have ended during the steal. */
  :: atomic { !is_counted[self] && searchers == 0 -> is_counted[self] = true; searchers++; goto search }
  :: atomic { !is_over && tasks == 0 -> stop_counting(); is_parked[self] = true }
end_parked:
     if
     :: atomic { !is_parked[self] -> goto search }
     :: atomic { is_parked[self] && thread_count > 1 && RETIRES -> unpark(self) }
        atomic { if :: !RETIRES_COUNTED -> end_search(true) :: else fi }
        atomic { /* filch_place_retire() */
          if
          :: thread_count > 1 -> thread_count--; state[self] = THREADLESS; grant_or_list(self)
          :: else -> goto answer
          fi
        }
        atomic { notify_if((is_over || tasks > 0) && !NO_LOOK_AFTER_RETIRING); goto end_without_place }
     fi
  fi;

answer:
  atomic {
    if
    :: !is_new_turn && has_borrower -> goto hand_over
    :: is_new_turn && tasks > 0 -> notify_if(is_over); tasks--
    :: else
    fi;
    is_new_turn = false;
    if :: demand == DEMAND -> demand = ANSWERED :: else -> goto search fi
  }
  take_job();
  end_look();
  atomic {
    notify_if(has_taken && has_borrower && !NO_PASSING_ON_OF_BORROWER);
    is_in_job[self] = has_taken && !took_fiber
  }
  do
  :: atomic { !has_taken -> goto search }
  :: atomic { took_fiber -> has_taken = false; took_fiber = false;
              live_fibers++; ready++; is_carrier_idle = false; break }
  :: atomic { is_in_job[self] && blocked_jobs + 1 < WORKERS -> blocked_jobs++ }
end_blocked:
     false
  :: atomic {
       is_in_job[self] -> assert(state[self] == WORKING && borrowed != self);
       has_taken = false;
       if :: take_job() :: true fi;
       is_in_job[self] = has_taken && !took_fiber
     }
  od;

hand_over:
  atomic {
    if
    :: borrowed == NOBODY && (has_borrower || ready > 0) -> state[self] = RESTING; is_handed_over = HOSTED; grant(self)
    :: else -> goto search
    fi
  }
  atomic { notify_if(is_over || tasks > 0); goto end_without_place }
}

inline run_fiber() {
  if
  :: is_in_job[borrowed] -> assert(false)
  :: atomic { live_fibers-- }
  :: atomic { !has_suspended -> has_suspended = true; sleeping++ }
  :: atomic { !has_suspended && SPAWNS -> has_suspended = true; sleeping++; tasks++ }
     notify()
  fi
}

proctype carrier() {
  byte i, place;
  bool has_taken, is_idle, must_notify;
end_without_place:
  atomic { borrowed != NOBODY -> assert(!HOSTED || is_handed_over); is_handed_over = false; is_carrier_idle = false }
  do
  :: atomic { ready > 0 -> ready-- }
     run_fiber()
  :: atomic { demand == DEMAND -> demand = ANSWERED }
     atomic { if :: has_job && is_fiber(head) -> head++; live_fibers++; has_taken = true :: else fi }
     end_look();
     if :: has_taken -> has_taken = false; run_fiber() :: else fi
  :: atomic { is_worker_wanted -> is_worker_wanted = false; update_flag() } /* confirm_worker_is_wanted() */
     notify_if(((has_job && !is_fiber(head)) || tasks > 0) && !NO_CONFIRMATION)
  :: atomic { is_worker_wanted || ready == 0 -> is_idle = (ready == 0); is_carrier_idle = is_idle; break }
  od;
  give_back(!is_idle);
  notify_if(is_over && !NO_LOOK_AFTER_GIVING_BACK);
  if :: is_idle && !is_carrier_idle && !NO_RECHECK_OF_INBOX -> request_place() :: else fi;
  atomic { is_idle = false; goto end_without_place }
}

init {
  byte i;
  atomic {
    for (i : 0 .. WORKERS - 1) {
      state[i] = (i < THREADS -> WORKING : THREADLESS);
      run worker(i)
    }
    update_flag();
    run submitter();
    if :: FIBERS -> run carrier(); run waker() :: else fi
  }
  timeout;
  assert(head == JOBS && live_fibers == 0)
}
