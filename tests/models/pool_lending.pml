/* Lending a place: pool/lending.c, fiber/helping.c and the claims of fiber/carrier.c. There is one place and every
 * other worker is blocked, so a fiber runs only if a loan reaches it.
 *
 * A job lends the place and waits for fiber 0, on carrier 0. That fiber suspends, and is woken from outside. It may then
 * hold its thread, lend the place on, and wait for fiber 1, on carrier 1. Fiber 2, also on carrier 1, is a bystander;
 * with TWO_CHAINS the job waits for it as well, as it does for an interrupted fiber's child. With OPEN the job's loan
 * is open to all fibers.
 *
 * The job must get its place back, which never has two users, and a holder's loan must admit only the awaited fiber.
 * Each step is under a lock or sequentially consistent. The file `checks` sets the parameters and the mutants. */
#ifndef OPEN
#define OPEN 0
#endif
#ifndef TWO_CHAINS
#define TWO_CHAINS 0
#endif

#define NOBODY 255
#define carrier_of(fiber) ((fiber) > 0)

/* ---- The place, under the places' lock ---- */
byte loans, users = 1, granted_to = NOBODY;
bool is_back, is_recalled, is_waiting[2], has_claim[2];
#define is_open (OPEN && loans == 1)

/* ---- Fibers. A loan is its depth, and 0 is none. ---- */
byte loan_for[3];
bool is_ready[3], has_ended[3], has_place[2];
#define is_awaited(fiber) (is_ready[fiber] && loan_for[fiber] == loans)
#define has_awaited(carrier) (carrier == 0 -> is_awaited(0) : is_awaited(1) || is_awaited(2))
#define has_ready(carrier) (carrier == 0 -> is_ready[0] : is_ready[1] || is_ready[2])

/* The notification that finds no idle worker. It may come late, so it is a process. */
byte notifications;
#define may_have(carrier) (is_waiting[carrier] && (is_open || has_claim[carrier]))

active proctype add_worker() {
end:
  do
  :: atomic {
       notifications > 0 -> notifications = 0;
       if
       :: users == 0 && !is_recalled && may_have(0) -> granted_to = 0; is_waiting[0] = false; has_place[0] = true; users++
       :: users == 0 && !is_recalled && may_have(1) -> granted_to = 1; is_waiting[1] = false; has_place[1] = true; users++
       :: else
       fi
     }
  od
}

inline claim(carrier) {
  atomic {
    has_claim[carrier] = true;
#ifndef NO_NOTIFY_OF_CLAIM
    notifications = notifications || is_waiting[carrier]
#endif
  }
}

inline request(carrier) {
  atomic { if :: !has_place[carrier] && !is_waiting[carrier] -> is_waiting[carrier] = true; notifications = 1 :: else fi }
}

inline offer(fiber, loan) {
  loan_for[fiber] = loan;
#ifndef NO_CLAIM_ON_OFFER
  claim(carrier_of(fiber))
#endif
}

inline lend() {
  atomic { loans++; users--; is_recalled = false; notifications = 1 }
}

inline reclaim(loan) {
  do
#ifdef RECLAIMS_OUT_OF_ORDER
  :: atomic { users == 0 -> users++; loans--; is_recalled = false; break }
#endif
  :: atomic { users == 0 && loans == loan -> users++; loans--; is_recalled = false; break }
  :: atomic { users > 0 && loans == loan && !is_recalled -> is_recalled = true }
  od;
  assert(users == 1 && loans == loan - 1)
}

active [3] proctype waker() {
  byte fiber = _pid - 1;
  is_ready[fiber] = true;
#ifndef NO_CLAIM_ON_POST
  if :: loan_for[fiber] != 0 -> claim(carrier_of(fiber)) :: else fi;
#endif
  request(carrier_of(fiber))
}

active [2] proctype carrier() {
  byte self = _pid - 4, fiber;
end:
  do
  :: atomic { granted_to == self -> granted_to = NOBODY; assert(users == 1) }
     if :: !is_open -> has_claim[self] = false :: else fi;
     atomic {
       if
       :: self == 0 && is_ready[0] && (is_open || is_awaited(0)) -> fiber = 0
       :: self == 1 && is_ready[1] && (is_open || is_awaited(1)) -> fiber = 1
#ifdef IGNORES_DEPTH
       :: self == 1 && is_ready[2] && loan_for[2] != 0 -> fiber = 2
#endif
       :: self == 1 && is_ready[2] && (is_open || is_awaited(2)) -> fiber = 2
       :: else -> fiber = NOBODY
       fi;
       if :: fiber != NOBODY -> assert(loans == 1 || fiber == 1); is_ready[fiber] = false :: else fi
     }
     if
     :: fiber == 0 ->
        lend();
        if :: !has_ended[1] -> offer(1, 2) :: else fi;
        has_ended[1];
        reclaim(2);
#ifndef NO_RENEWAL_OF_CLAIMS
        claim(1)
#endif
     :: true
     fi;
     if :: fiber != NOBODY -> has_ended[fiber] = true :: else fi;
     if :: fiber != NOBODY && has_awaited(self) -> claim(self) :: else fi;
     atomic { users--; has_place[self] = false; fiber = 0; notifications = 1 }
     if :: has_ready(self) -> request(self) :: else fi
  od
}

/* With OPEN, the job may wait for the bystander alone, so that the holder is a stranger to it. */
active proctype job() {
  bool awaits_holder = true;
  if :: OPEN && TWO_CHAINS -> awaits_holder = false :: true fi;
  lend();
  if :: awaits_holder -> offer(0, 1) :: else fi;
  if :: TWO_CHAINS -> offer(2, 1) :: else fi;
  (has_ended[0] || !awaits_holder) && (has_ended[2] || !TWO_CHAINS);
  reclaim(1);
  is_back = true
}

active proctype judge() {
  timeout;
  assert(is_back)
}
