/* What fibers are made of. Nothing here is freed before the pool's threads have ended, and every wait looks at its
 * condition again when it wakes. So a late unpark does no harm. */
#ifndef FILCH_FIBER_STATE_H
#define FILCH_FIBER_STATE_H

#include "runtime/fiber/reactor.h"
#include "runtime/platform/context_switch.h"
#include "runtime/pool/lending.h"
#include "runtime/pool/state.h"

/* A thread that runs fibers, and nothing else. See carrier.c, and hosting.h for the exception. */
typedef struct filch_carrier {
  /* Fibers that other threads have made ready, newest first; or a mark that says what the carrier is doing. */
  alignas(FILCH_CACHE_LINE) _Atomic(filch_fiber *) inbox;
  /* The fiber that holds the thread while it waits for another, or null. Written under the set's lock. */
  _Atomic(filch_fiber *) holder;
  /* The member and the subject of the latest sleep in a sync, for the waker of that fiber. */
  _Atomic(filch_member *) joiner;
  _Atomic(const void *) joined;

  alignas(FILCH_CACHE_LINE) filch_borrower borrower;
  struct filch_fiber_set *set;  /* Constant. */
  uint32_t tier;                /* Of the fibers that it is given. Constant. See pool/tier.h. */
  filch_link link;              /* Among all the set's carriers. */
  _Atomic uint32_t fiber_count; /* Raised under the set's lock, or by the carrier itself. */
  bool has_thread;              /* Under the set's lock, like the next two. */
  filch_thread *thread;         /* It may have retired. */
  filch_thread *predecessor;    /* The retired thread that a starting one must join. */
  _Atomic uint32_t closers;     /* How many fibers keep new ones away. Only its thread writes it. See assignment.h. */

  /* Only the carrier's thread uses these. */
  alignas(FILCH_CACHE_LINE) filch_list ready;
  filch_fiber *running;
  filch_pool_worker *place; /* While it holds one. */
  uint32_t seat;            /* Where the thread is pinned, if the pool pins. */
  uint32_t next_compared;
  uint64_t begun_count;              /* Fibers are numbered as they begin here. */
  uint64_t admitted_count;           /* Those up to this number are admitted. See helping.h. */
  uint32_t turn_number, turn_length; /* A turn lasts for as long as the carrier holds one place. */
  int64_t turn_end_ns;
  int64_t slice_end_ns;  /* When the running fiber must give way; 0 until it has seen others waiting. */
  int64_t resumed_at_ns; /* Only while a recording runs. */
  filch_cpu_context cpu_context;
} filch_carrier;

struct filch_fiber {
  filch_runner runner;
  struct filch_fiber_set *set; /* Constant. */
  filch_link link;             /* Among its carrier's ready fibers, or the spares. */
  filch_fiber *next;           /* In its carrier's inbox. */
  filch_carrier *carrier;      /* Null until its job leaves the queue to run, and then fixed. */
  bool is_from_inside;         /* The pool's own code started it. Set before it is queued. */

  _Atomic bool is_cancelled;
  _Atomic bool has_spawned, has_waited_at_channel; /* Ever. See stolen_waits.h. */
  _Atomic uint32_t state;                          /* See fiber.c. */
  filch_timer timer;

  _Atomic(filch_carrier *) published_carrier; /* A copy of `carrier` for lenders. Null until it is ready or runs. */
  _Atomic filch_loan loan; /* From a lender that depends on the fiber. Written under the set's lock. */

  /* Under the set's lock. See future_waits.h and helping.h. */
  filch_future *awaited, *held_for; /* What it waits for, suspended or holding its thread. */
  filch_wait_queue helpers;
  int64_t spare_since_ns;

  /* Only its carrier's thread uses these. */
  bool is_ready; /* It is in the carrier's list. */
  bool has_begun, has_returned, has_ended, was_interrupted_at_future;
  uint32_t yielded_in_turn; /* The carrier's turn number at its last yield. */
  uint64_t number;          /* See its carrier's `begun_count`. */
  filch_cpu_context cpu_context;
};

/* A pool's fibers. */
typedef struct filch_fiber_set {
  filch_pool *pool; /* Constant, like the next three. */
  size_t max_fibers, stack_size;
  filch_carrier **carriers;       /* One for each place. */
  _Atomic filch_loan common_loan; /* Written under the lock. See stolen_waits.h. */
  filch_reactor reactor;
  filch_fiber host;              /* No real fiber. See hosting.h. */
  _Atomic uint32_t closed_count; /* Of the carriers that have closers. */

  filch_lock lock; /* "The fibers' lock". Guards the rest. */
  bool is_shut_down, is_stopping;
  bool has_shared;                        /* There has been a common loan. */
  bool has_job_stalled, has_task_stalled; /* Ever, after a delay. See stalls.h. */
  uint32_t saturation_jobs;               /* Helpers are running them. See stalls.h. */
  filch_list all_carriers;                /* Also the extra ones. See assignment.c. */
  filch_list stolen_waits, syncs;         /* See syncs.h. */
  size_t live, made;
  struct filch_fiber_block *blocks; /* Every fiber, newest first. */
  filch_list warm_spares;           /* Their stacks have pages. Longest unused first. */
  filch_list cold_spares;
  bool is_trim_due;
  filch_timer trim_timer;
  filch_wait_queue starters; /* They wait for a fiber to end. */
} filch_fiber_set;

/* Null if the pool has no fibers yet. */
static inline filch_fiber_set *filch_fiber_set_of(const filch_pool *pool) {
  return atomic_load_explicit(&pool->fiber_set, memory_order_acquire); /* Pairs with its installation. */
}

#endif
