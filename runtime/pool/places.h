/* A pool has a fixed number of places, each with a worker index and a slot. Workers and fibers run user code only while
 * they hold a place, which bounds how much runs at once and keeps indices unique. Submitters run jobs and clean-ups
 * without one.
 *
 * A place is usually held by its worker's thread, even while that thread sleeps in the scheduler. It is free before
 * that thread starts and after it retires. Other threads, the carriers of fibers, borrow places: a worker hands its
 * place to a waiting borrower between two jobs, and rests until there is work for it that no other worker can take.
 *
 * A job that waits for a fiber lends its place. The job cannot go on until the borrower has left, so a lent place goes
 * only to a borrower that claims it for a fiber on which the job depends, and only when no worker is idle. But once
 * every place is lent, nothing else could run. Lent places are then open to all fibers, unless they are reserved. */
#ifndef FILCH_POOL_PLACES_H
#define FILCH_POOL_PLACES_H

#include "runtime/pool/runner.h"
#include "runtime/pool/wait_queue.h"
#include "runtime/scheduler/state.h"

/* What a worker's thread is doing. Free places are borrowed in this order. */
typedef enum filch_worker_state {
  FILCH_RESTING,    /* It has handed its place over, and waits to be needed. */
  FILCH_THREADLESS, /* It has not started, or has retired. */
  FILCH_LENDING,    /* Its job waits for a fiber, and will want the place back. */
  FILCH_WORKING     /* It holds its place. */
} filch_worker_state;

/* A place, and the worker whose own it is. */
typedef struct filch_pool_worker {
  alignas(FILCH_CACHE_LINE) filch_pool *pool; /* Constant, like the next. */
  filch_member *member;
  _Atomic bool is_recalled; /* The lender waits for the place. Written under the places' lock, like the next. */
  _Atomic filch_worker_state state;
  bool is_reserved;          /* The lender's scratch memory must survive. Constant while the place is lent. */
  bool is_borrowed;          /* Under that lock, like the next four. */
  filch_link link;           /* In the list for its state, while it is neither working nor borrowed. */
  filch_wait_queue returned; /* Where the worker's thread waits for the place. */
  filch_thread *thread;      /* It may have retired. */
  filch_thread *predecessor; /* The retired thread that a starting one must join, before it uses the member. */

  /* Whether the place is busy with a job or a fiber. Each is cleared early once no more user code will run. */
  alignas(FILCH_CACHE_LINE) _Atomic bool runs_job;
  _Atomic bool runs_fiber;

  /* Only the worker's thread writes these. See workers.c. */
  bool may_claim;
  uint32_t next_watched, next_carrier;
  uint32_t misses; /* Waits in a row that ended for a job which another worker took. */
  uint32_t turn_length;
  int64_t turn_end_ns;
  int64_t next_batch_ns; /* The worker opens no batch before then. */
  filch_runner runner;
  filch_tally tally;
} filch_pool_worker;

/* A thread that borrows places. Written under the places' lock. */
typedef struct filch_borrower {
  _Atomic(filch_pool_worker *) place; /* Null while it has none. */
  filch_pool_worker *preferred;       /* Constant. */
  filch_link link;                    /* In the list of borrowers, while it is waiting. */
  bool is_waiting, is_dismissed;
  uint64_t *claims; /* A bit for each place, by worker index. A stale bit costs one needless grant. */
  filch_wait_queue granted;
} filch_borrower;

/* Only lent places are free while a borrower waits. Those are granted when a notification finds no idle worker. */
typedef struct filch_places {
  /* Seldom written, and polled by every idle thread. */
  alignas(FILCH_CACHE_LINE) filch_pool_worker *workers; /* By worker index. Constant. */
  _Atomic bool is_stopping;
  _Atomic bool has_borrowers;    /* Some are waiting. */
  _Atomic bool is_worker_wanted; /* A notification found no worker to wake, since places were borrowed. */
  _Atomic bool has_start_failed; /* Since the last notification of jobs. Only a hint. */

  alignas(FILCH_CACHE_LINE) filch_lock lock; /* Guards the rest and the flags above. Held while a thread is started. */
  filch_list free[FILCH_WORKING];            /* By state. */
  filch_list borrowers;
  uint32_t borrowed_count;
  _Atomic uint32_t lent_count, thread_count;
} filch_places;

/* Makes the pool's runtime and queue, and starts the first threads. On failure nothing is left. */
filch_status filch_places_start(filch_pool *pool);

/* Joins the workers' threads, and frees the runtime and the queue. Every job has ended. */
void filch_places_stop(filch_pool *pool);

/* Whether some place runs no user code, so that it will soon take a queued job. */
bool filch_places_has_idle(const filch_pool *pool, bool counts_threadless);

/* For a thread that may have been notified of jobs or borrowers, and will not see to them. Notifies another. */
void filch_places_pass_on(filch_pool *pool);

/* ---- For a worker's thread ---- */

/* The calling thread's worker, if it is one of this pool's. */
static inline filch_pool_worker *filch_own_worker(const filch_pool *pool) {
  filch_pool_worker *const self = filch_self.pool_worker;
  return self != NULL && self->pool == pool ? self : NULL;
}

/* Frees the place if the pool has a thread to spare. The thread must then end. */
bool filch_place_retire(filch_pool_worker *self);

typedef enum filch_hand_over { FILCH_PLACE_KEPT, FILCH_PLACE_REGAINED, FILCH_THREAD_MUST_END } filch_hand_over;

/* Hands the place to the borrower, or with null to the one that has waited longest, and rests. The place is kept if no
 * such borrower needs one. */
filch_hand_over filch_place_hand_over(filch_pool_worker *self, filch_borrower *borrower);

/* Between these two, borrowers may use the place. The second waits until the place is back. */
void filch_place_lend(filch_pool_worker *self, bool is_reserved);
void filch_place_reclaim(filch_pool_worker *self);

/* ---- For borrowers ---- */

/* From any thread. Gets the borrower a place, now or later, unless it has one. Returns whether it got one now. */
bool filch_place_request(filch_pool *pool, filch_borrower *borrower);

static inline size_t filch_claim_words(uint32_t place_count) { return (place_count + 63) / 64; }

/* From any thread. Says whether the borrower has a ready fiber on which the place's lender depends. */
void filch_place_set_claim(filch_pool_worker *place, filch_borrower *borrower, bool has_claim);

/* For a free or borrowed place: whether any fiber may run there. */
bool filch_place_is_open(const filch_pool_worker *place);

/* Null at the deadline, and once the borrower is dismissed. */
filch_pool_worker *filch_place_await(filch_pool *pool, filch_borrower *self, filch_deadline deadline);

/* Whether another thread needs the borrowed place. It may say no while the hint below says yes, and then clears that.
 */
bool filch_place_is_needed(filch_pool_worker *place);

/* It can also ask for the next place, so that whoever gets this one knows that a borrower is waiting. */
void filch_place_give_back(filch_pool *pool, filch_borrower *self, bool needs_another);

/* A borrower that is dismissed is granted no place, and waits for none, until it is readmitted. With `unless_holding`,
 * the first does nothing and returns false if the borrower has a place. */
bool filch_borrower_dismiss(filch_pool *pool, filch_borrower *borrower, bool unless_holding);
void filch_borrower_readmit(filch_pool *pool, filch_borrower *borrower);

/* A cheap hint. */
static inline bool filch_place_may_be_needed(const filch_places *places, const filch_pool_worker *place) {
  return atomic_load_explicit(&places->has_borrowers, memory_order_relaxed) ||
         atomic_load_explicit(&places->is_worker_wanted, memory_order_relaxed) ||
         atomic_load_explicit(&place->is_recalled, memory_order_relaxed);
}

#endif
