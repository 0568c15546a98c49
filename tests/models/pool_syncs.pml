/* Syncs that run the fibers which their stolen work waits for: fiber/syncs.c, and the parking of fiber/fiber.c.
 *
 * A sync holds a carrier that has one suspended fiber, which is woken from outside. The sync's stolen task waits for
 * that fiber. With CROSSING there are two such carriers, and each task waits for the other's fiber. Fiber 1 may then
 * need fiber 0 to end first.
 *
 * Each sync must end. Each step is under a lock or sequentially consistent. The file `checks` sets the parameters and
 * the mutants. */
#ifndef CROSSING
#define CROSSING 0
#endif

#define SIDES (1 + CROSSING)
#define awaited_by(side) (CROSSING -> 1 - side : side)

mtype = {AWAKE, NOTIFIED, JOINING};

/* ---- By carrier ---- */
mtype state[2] = AWAKE;
bool is_asleep[2]; /* The joiner has declared that it sleeps. */
bool is_done[2], has_synced[2];
bool is_ready[2], has_ended[2];

/* ---- Written under the set's lock ---- */
bool is_locked, is_waiting[2], is_listed[2], has_changed[2], is_holder[2], is_held_for_task[2];

inline lock() { atomic { !is_locked -> is_locked = true } }

inline unpark(side) {
  atomic { was_joining = state[side] == JOINING; state[side] = NOTIFIED }
#ifndef NO_WAKE_OF_JOINER
  if :: was_joining -> is_asleep[side] = false; was_joining = false :: else fi
#endif
}

inline note_change(side) {
  if
  :: is_listed[side] -> is_held_for_task[side] = false; has_changed[side] = true; unpark(side)
  :: else
  fi
}

active [SIDES] proctype waker() {
  byte self = _pid;
  bool was_joining;
  if :: self == 1 -> has_ended[0] :: true fi;
  is_ready[self] = true;
#ifndef NO_UNPARK_OF_HOLDER
  if :: is_holder[self] -> unpark(self) :: else fi
#endif
}

active [SIDES] proctype stolen_task() {
  byte self = _pid - SIDES;
  bool was_joining;
  atomic {
    !is_locked -> is_waiting[self] = true;
#ifndef NO_NOTE_OF_WAIT
    note_change(self)
#endif
  }
  atomic { !is_locked && has_ended[awaited_by(self)] -> note_change(self); is_waiting[self] = false }
  is_done[self] = true;
  is_asleep[self] = false
}

inline take_needed_fiber() {
  is_held_for_task[self] = true;
#ifndef LOOK_BEFORE_HOLDING
  is_holder[self] = true;
#endif
  if
  :: !CROSSING -> is_needed = is_ready[self]
  :: CROSSING && !has_ended[1 - self] && is_holder[1 - self] && is_held_for_task[1 - self] ->
#ifndef NO_WAKE_OF_PASSED_HOLDER
     if :: has_changed[self] -> unpark(1 - self) :: else fi;
#endif
     is_needed = is_ready[self]
  :: else
  fi;
  is_holder[self] = true
}

inline park_joining() {
  if
  :: atomic { state[self] == AWAKE -> state[self] = JOINING }
     is_asleep[self] = true;
     if
     :: is_done[self]
#ifndef NO_LOOK_AT_STATE
     :: state[self] != JOINING
#endif
     :: else -> !is_asleep[self]
     fi;
     is_asleep[self] = false
  :: else
  fi;
  atomic { is_unparked = state[self] == NOTIFIED; state[self] = AWAKE }
}

active [SIDES] proctype sync() {
  byte self = _pid - 2 * SIDES;
  bool was_joining, is_needed, is_unparked;
  do
  :: is_done[self] -> break
  :: else ->
     atomic { lock(); is_listed[self] = true; has_changed[self] = true }
     do
     :: if :: is_waiting[self] -> take_needed_fiber() :: else fi;
        atomic { has_changed[self] = false; is_locked = false }
        if
        :: is_needed -> is_ready[self] = false; has_ended[self] = true; is_needed = false
        :: else -> park_joining()
        fi;
        lock();
        if :: is_unparked -> is_unparked = false :: else -> break fi
     od;
     atomic { is_listed[self] = false; is_held_for_task[self] = false; is_holder[self] = false; is_locked = false }
  od;
  has_synced[self] = true;
  /* The carrier is free again. */
  if :: has_ended[self] :: is_ready[self] -> has_ended[self] = true fi
}

active proctype judge() {
  timeout;
  assert(has_synced[0] && has_synced[SIDES - 1])
}
