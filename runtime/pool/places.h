/* A pool has a fixed number of places, each with a worker index and a slot. Workers and fibers run user code only while
 * they hold a place, which bounds how much runs at once and keeps indices unique. Submitters run jobs and clean-ups
 * without one.
 *
 * A place is usually held by its worker's thread, even while that thread sleeps in the scheduler. It is free before
 * that thread starts and after it retires (worker_threads.h). The carriers of fibers borrow places (borrowing.h), and
 * code that waits for a fiber lends its own (lending.h). */
#ifndef FILCH_POOL_PLACES_H
#define FILCH_POOL_PLACES_H

#include "runtime/pool/runner.h"
#include "runtime/pool/wait_queue.h"
#include "runtime/scheduler/state.h"

typedef struct filch_borrower filch_borrower;

/* What a worker's thread is doing. */
typedef enum filch_worker_state {
  FILCH_RESTING,    /* It has handed its place over, and waits to be needed. */
  FILCH_THREADLESS, /* It has not started, or has retired. */
  FILCH_WORKING     /* It holds its place, or has lent it. */
} filch_worker_state;

/* A place, and the worker whose own it is. */
typedef struct filch_pool_worker {
  alignas(FILCH_CACHE_LINE) filch_pool *pool; /* Constant, like the next. */
  filch_member *member;
  _Atomic filch_worker_state state; /* Written under the places' lock, like the next three. */
  _Atomic uint32_t loans;
  _Atomic bool is_recalled;           /* A lender waits for the place, and may have it as soon as it is free. */
  bool is_reserved;                   /* The first lender's scratch memory must survive. */
  bool is_free;                       /* Under that lock, like the next five. */
  filch_link link;                    /* In a list of free places. */
  filch_wait_queue returned, lenders; /* Where the resting worker waits for the place, and where lenders do. */
  filch_thread *thread;               /* It may have retired. */
  filch_thread *predecessor;          /* The retired thread that a starting one must join, before it uses the member. */

  /* Whether the place is busy with a job or a fiber. Each is cleared early once no more user code will run. */
  alignas(FILCH_CACHE_LINE) _Atomic bool runs_job;
  _Atomic bool runs_fiber;

  /* See place_waits.h. */
  filch_lock awaited_lock;
  const filch_future *awaited;          /* Under that lock, which keeps it alive. */
  const filch_member *syncing_stand_in; /* Of a fiber that sleeps in a sync here. Under the fibers' lock. */

  /* Only the worker's thread writes these. See workers.c. */
  bool may_claim;
  _Atomic uint32_t job_tier; /* Of its latest plain job, for the thieves of that job. See tier.h. */
  uint32_t next_watched, next_carrier;
  uint32_t misses; /* Waits in a row that ended for a job which another worker took. */
  uint32_t turn_length;
  int64_t turn_end_ns;
  int64_t next_batch_ns; /* The worker opens no batch before then. */
  filch_runner runner;
  filch_tally tally;
} filch_pool_worker;

/* Only lent places are free while a borrower waits. Those are granted when a notification finds no idle worker. */
typedef struct filch_places {
  /* Seldom written, and polled by every idle thread. */
  alignas(FILCH_CACHE_LINE) filch_pool_worker *workers; /* By worker index. Constant. */
  _Atomic bool is_stopping;
  _Atomic bool has_borrowers;    /* Some are waiting. */
  _Atomic bool is_worker_wanted; /* A notification found no worker to wake, since places were borrowed. */
  _Atomic bool has_start_failed; /* Since the last notification of jobs. Only a hint. */

  alignas(FILCH_CACHE_LINE) filch_lock lock; /* Guards the rest and the flags above. Held while a thread is started. */
  filch_list resting, threadless, lent;      /* The free places. */
  filch_list borrowers;
  uint32_t borrowed_count;
  _Atomic uint32_t lent_count, thread_count;
} filch_places;

/* Whether some place runs no user code, so that it will soon take a queued job. */
bool filch_places_has_idle(const filch_pool *pool, bool counts_threadless);

/* For a thread that may have been notified of jobs or borrowers, and will not see to them. Notifies another. */
void filch_places_pass_on(filch_pool *pool);

/* The calling thread's worker, if it is one of this pool's. */
static inline filch_pool_worker *filch_own_worker(const filch_pool *pool) {
  filch_pool_worker *const self = filch_self.pool_worker;
  return self != NULL && self->pool == pool ? self : NULL;
}

/* The running code's member in the pool's runtime, or null. */
filch_member *filch_own_member(const filch_pool *pool);

/* It does not change while the caller has the place. */
static inline uint32_t filch_place_loans(const filch_pool_worker *place) {
  return atomic_load_explicit(&place->loans, memory_order_relaxed);
}

#endif
