/* The sleep protocol: sleep.c, as search.c and steal.c drive it, with WORKERS idle workers and JOINERS nested joiners.
 *
 * They all watch one owner, whose deque is cut down to what deque.pml proves of it. The owner spawns, enters the scope
 * under the joiners' subjects, spawns there, and ends their waits, or blocks for good at any point. A thread that has
 * taken work may block for good too. An unclaimed share of a broadcast is to this protocol as a public entry is.
 * When nothing can move, nobody may be asleep who has something to do.
 *
 * A scope is its depth: joiner n waits in scope n - 1, and admits scope n and deeper. The file `checks` sets the
 * parameters and the mutants, which are 0 unless defined. */
#define THREADS (JOINERS + WORKERS)
#define is_joiner(thread) ((thread) <= JOINERS)

/* Threads are numbered from 1, joiners first. */
#define SPLIT 0
#define IS_DONE(joiner) (joiner)
byte memory[1 + JOINERS];

#include "store_buffer.pml"

byte top, bottom, owner_scope, base;
bool is_sealed = true;
#define scope_of_entry(innermost, index) ((index) >= base -> (innermost) : 0)

#define AWAKE 0
#define AWAITING 1
#define WOKEN_FOR_WORK 2
byte awaited[1 + JOINERS], sleeping_joiners;
bool cannot_help[1 + THREADS]; /* Nested too deeply, or out of memory. */

bool is_stopping, is_asleep[1 + THREADS];

/* Threads are atomic except at `preempt`, which precedes each access to shared memory: a rendezvous ends atomicity. */
chan preemption = [0] of { bit };
#define preempt preemption ! 0

active proctype scheduler() {
end:
  do
  :: preemption ? _
  od
}

#include "sleep_wakers.pml"
#include "sleep_sleepers.pml"

#if NO_FENCE_AFTER_WORK
#define publish(index) store(SPLIT, index)
#else
#define publish(index) memory[SPLIT] = index
#endif

/* A push on an open deque is private and silent, unless the owner is answering a request. */
inline spawn() {
  preempt;
  if
  :: !is_sealed -> bottom++
  :: is_drained ->
     bottom++;
     publish(bottom);
#if !NO_FENCE_AFTER_WORK
     if
     :: is_sealed = false
     :: skip /* Fenced mode. */
     fi;
#endif
     notify(owner_scope)
  fi
}

inline spawn_some() {
  do
  :: bottom < SPAWNS -> spawn()
  :: break
  od
}

/* The owner is a joiner too, which has found the subject of the innermost one. */
inline enter_scope() {
#if !NO_SEAL_BEFORE_HELPING
  preempt;
  if
  :: !is_sealed && memory[SPLIT] < bottom -> is_sealed = true; memory[SPLIT] = bottom; notify(0)
  :: else -> is_sealed = true
  fi;
#endif
  preempt; base = bottom; owner_scope = JOINERS
}

/* The work may outlast the wait, as when an request is posted again. */
inline report_done() {
#if NO_FENCE_AFTER_DONE
  preempt; store(IS_DONE(JOINERS), true);
#else
  preempt; memory[IS_DONE(JOINERS)] = true;
#endif
  wake_joiner(JOINERS, AWAKE);
  has_woken = false
}

active proctype owner() {
  byte target, chosen;
  bool has_woken;
  atomic {
    spawn_some();
#if JOINERS > 0
    if
    :: enter_scope();
       spawn_some();
       if
       :: report_done()
       :: skip
       fi
    :: skip
    fi;
#endif
#if STOPS
    if
    :: preempt; is_stopping = true; wake_all_workers()
    :: skip
    fi
#endif
  }
}

init {
  byte number;
  atomic { for (number : 1 .. THREADS) { run thread(number) } }
  timeout;
  d_step {
    assert(parked_count == 0 || (top == bottom && is_sealed && !is_stopping));
    for (number : 1 .. THREADS) {
      if
      :: is_asleep[number] && is_joiner(number) ->
         assert(!memory[IS_DONE(number)]);
         assert(top == bottom || scope_of_entry(owner_scope, top) < number || cannot_help[number])
      :: is_asleep[number] && !is_joiner(number) -> assert(is_parked[number])
      :: else
      fi
    }
    skip
  }
}
