/* broadcast.c. A sender sends BROADCASTS in a row, each of 2 to SHARES shares, and claims whatever is left. Two workers
 * claim their own shares and each other's, and may pause anywhere, even from one broadcast into the next.
 *
 * Each share must run exactly once, with its own broadcast's argument, before the sender's wait ends. The tree has an
 * arity of 2 here, so that three shares give it two levels. */
#define STEP 4
#define shares_of(number) ((number) % STEP)

byte ticket, argument, finished, scanned, claimed[SHARES], arrivals[SHARES];
byte runs[SHARES];

inline finish() {
  stride = 1;
  do
  :: stride >= shares_of(seen) -> finished = seen; break
  :: else ->
     node = share - share % (2 * stride) + stride;
     if
     :: node < shares_of(seen) ->
        d_step { last = arrivals[node]; arrivals[node]++ }
        if
        :: last == 0 -> break
#if NO_RESET
        :: else
#else
        :: else -> arrivals[node] = 0
#endif
        fi
     :: else
     fi;
     stride = 2 * stride
  od
}

inline claim_and_run() {
  last = claimed[share];
#if TICKET_READ_AGAIN
  seen = ticket;
#endif
  if
#if CLAIM_WITHOUT_CAS
  :: last < seen -> claimed[share] = seen;
#else
  :: d_step { last < seen && claimed[share] == last; claimed[share] = seen }
#endif
     d_step { assert(argument == seen && share < shares_of(seen) && runs[share] == 0); runs[share]++ }
     finish()
#if CLAIM_WITHOUT_CAS
  :: else
#else
  :: last >= seen || claimed[share] != last
#endif
  fi;
  atomic { last = 0; stride = 0; node = 0 }
}

/* Leaves `share` one above the highest unclaimed share, or 0. */
inline find_unclaimed() {
#if STALE_SCAN
  share = (scanned != 0 -> shares_of(scanned) : shares_of(seen));
#else
  share = (scanned / STEP == seen / STEP -> shares_of(scanned) : shares_of(seen));
#endif
  do
  :: d_step { share > 0 && claimed[share - 1] >= seen; share-- }
  :: share == 0 || claimed[share - 1] < seen -> break
  od;
  scanned = seen - shares_of(seen) + share
}

active proctype sender() {
  byte round, seen, share, last, stride, node;
  for (round : 1 .. BROADCASTS) {
    d_step { for (share : 0 .. SHARES - 1) { runs[share] = 0 } share = 0 }
    atomic { select(seen : 2 .. SHARES); seen = round * STEP + seen; argument = seen }
    ticket = seen;
    do
    :: find_unclaimed();
       if
       :: share == 0 -> break
       :: else -> share--; claim_and_run()
       fi
    od;
    /* The sender may sleep now, so nothing may be left unclaimed. */
    atomic { for (share : 0 .. shares_of(seen) - 1) { assert(claimed[share] == seen) } share = 0 }
    finished == seen;
    d_step { for (share : 0 .. shares_of(seen) - 1) { assert(runs[share] == 1) } share = 0; argument = 0 }
  }
}

active [2] proctype worker() {
  byte seen, share, last, stride, node;
end:
  do
  :: d_step { seen != ticket; seen = ticket }
     if
     :: d_step { _pid < shares_of(seen); share = _pid }
     :: _pid == 1 -> find_unclaimed(); share = (share > 0 -> share - 1 : 0)
     :: _pid >= shares_of(seen) -> share = 0
     fi;
     claim_and_run();
     share = 0
  od
}
