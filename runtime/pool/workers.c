/* A worker waits in the scheduler, where it steals tasks and sleeps, until a job is queued or a borrower needs a place.
 * It then runs jobs, or hands its place over, and waits again. */
#include "runtime/pool/workers.h"

#include "deque/race_point.h"
#include "runtime/pool/backpressure.h"
#include "runtime/pool/future.h"
#include "runtime/pool/worker_threads.h"
#include "runtime/scheduler/broadcast.h"
#include "runtime/scheduler/members.h"
#include "runtime/scheduler/sleep.h"

/* ---- The demand for workers. tests/models/pool.pml checks this. ---- */

static void set_demand(filch_pool *pool, filch_demand demand) {
  atomic_store_explicit(&pool->demand, demand, memory_order_seq_cst);
}

void filch_pool_notify(filch_pool *pool) {
  _Atomic bool *const has_start_failed = &pool->places.has_start_failed;
  if (filch_is_set(has_start_failed)) atomic_store_explicit(has_start_failed, false, memory_order_relaxed);
  set_demand(pool, FILCH_DEMAND);
  filch_notify(pool->runtime, NULL);
}

bool filch_pool_begin_look(filch_pool *pool) {
  filch_demand demand = FILCH_DEMAND;
  if (!filch_pool_has_demand(pool) ||
      !atomic_compare_exchange_strong_explicit(&pool->demand, &demand, FILCH_ANSWERED, memory_order_seq_cst,
                                               memory_order_seq_cst)) {
    return false;
  }
  FILCH_RACE_POINT("pool: demand answered");
  filch_lock_acquire(&pool->queue.head_lock);
  return true;
}

static void unlock_and_shrink(filch_pool *pool, bool must_notify) {
  const bool is_oversized = filch_queue_is_oversized(&pool->queue);
  filch_pool_unlock_head(pool);
  FILCH_RACE_POINT("pool: looked");
  if (must_notify) filch_pool_notify(pool);
  if (is_oversized) filch_queue_shrink(&pool->queue);
}

void filch_pool_end_look(filch_pool *pool) {
  bool has_job = filch_queue_has_job(&pool->queue);
  if (!has_job) {
    set_demand(pool, FILCH_NO_DEMAND);
    has_job = filch_queue_has_job(&pool->queue); /* A submitter that saw FILCH_ANSWERED has notified nobody. */
  }
  unlock_and_shrink(pool, has_job);
}

/* ---- Taking jobs. Each of these counts the worker's last job as ended. ---- */

typedef enum look_result { GOT_JOB, FOUND_NONE, LEFT_TO_OTHERS } look_result;

static bool claim_from_batch(filch_pool_worker *self, bool wants_job) {
  filch_queue *const queue = &self->pool->queue;
  filch_spinlock *const lock = &queue->consumers[self->member->worker_index].lock;
  filch_spinlock_acquire(lock);
  filch_runner_count(&self->runner, &self->tally);
  self->may_claim = wants_job && self->may_claim && filch_queue_claim(queue, &self->runner.entry);
  filch_spinlock_release(lock);
  return self->may_claim;
}

/* Under the head lock. */
static bool take_from_queue(filch_pool_worker *self) {
  filch_pool *const pool = self->pool;
  filch_runner_count(&self->runner, &self->tally);
  const bool has_job = filch_queue_pop(&pool->queue, &self->runner.entry);
  if (has_job) {
    filch_runner_activate(&self->runner);
  } else {
    filch_runner_deactivate(&self->runner);
  }
  self->may_claim = has_job && filch_queue_open_batch(&pool->queue, filch_jobs_until_room(pool));
  return has_job;
}

/* The worker goes back to its wait, which ends at once if jobs remain. */
static look_result leave_queue(filch_pool_worker *self) {
  (void)claim_from_batch(self, false);
  filch_runner_deactivate_unlocked(&self->runner);
  return LEFT_TO_OTHERS;
}

/* When a queue runs dry, all its workers come for the lock together, and waiting for it would make a convoy. */
static look_result take_next(filch_pool_worker *self) {
  if (self->may_claim) {
    if (claim_from_batch(self, true)) return GOT_JOB;
    /* A worker that follows its submitter closely takes the cache lines that the submitter is about to write. */
    self->next_batch_ns = filch_spin_until(self->next_batch_ns) + FILCH_BATCH_INTERVAL_NS;
  }
  if (!filch_lock_try_to_acquire(&self->pool->queue.head_lock)) return leave_queue(self);
  const bool has_job = take_from_queue(self);
  unlock_and_shrink(self->pool, false);
  return has_job ? GOT_JOB : FOUND_NONE;
}

/* Decides whether a job that was taken will run, and tells submitters whether the place is busy. */
static look_result note_look_result(filch_pool_worker *self, look_result result) {
  if (result == GOT_JOB) filch_runner_set_fate(&self->runner, FILCH_OK);
  atomic_store_explicit(&self->runs_job, result == GOT_JOB,
                        memory_order_release); /* Pairs with filch_places_has_idle(). */
  return result;
}

/* Ends the worker's look. */
static bool take_first_job(filch_pool_worker *self) {
  const bool has_job = take_from_queue(self);
  filch_pool_end_look(self->pool);
  return note_look_result(self, has_job ? GOT_JOB : FOUND_NONE) == GOT_JOB;
}

/* A worker that is quicker than its submitter would leave after every few jobs, and need a notification. So it polls.
 */
static bool take_next_job(filch_pool_worker *self, uint64_t streak) {
  look_result result = note_look_result(self, take_next(self));
  for (uint32_t poll = 0; result == FOUND_NONE && poll < FILCH_MOST_POLLS && streak >= FILCH_STREAK_TO_POLL; poll++) {
    if (filch_is_set(&self->pool->places.has_borrowers)) break;
    const int64_t end_ns = filch_clock_ns() + FILCH_POLL_INTERVAL_NS;
    if (streak >= FILCH_STREAK_TO_YIELD) filch_cpu_yield(); /* The worker may have the submitter's CPU. */
    (void)filch_spin_until(end_ns);
    result = note_look_result(self, take_next(self));
  }
  return result == GOT_JOB;
}

/* ---- Sharing the worker with tasks and fibers ---- */

static bool has_tasks(filch_member *member, void *unused) {
  (void)unused;
  return !filch_member_is_quiet(member);
}

/* The position after the workers' stands for the fibers, and for a loop that is being handed out. */
static bool has_tasks_at(const filch_pool *pool, uint32_t position) {
  static const filch_wait any_work = {0};
  filch_runtime *const runtime = pool->runtime;
  if (position < filch_queue_consumer_count(&pool->queue)) return has_tasks(runtime->workers[position], NULL);
  return filch_visit_callers(runtime, 0, has_tasks, NULL) ||
         filch_broadcast_has_unclaimed(runtime->broadcast, &any_work);
}

bool filch_pool_has_tasks(const filch_pool *pool) {
  for (uint32_t position = filch_queue_consumer_count(&pool->queue); position-- > 0;) {
    if (has_tasks_at(pool, position)) return true;
  }
  return has_tasks_at(pool, UINT32_MAX);
}

/* Looks at one other member a call, and stays with that member for as long as it has tasks. */
static bool sees_tasks(filch_pool_worker *self) {
  const filch_pool *const pool = self->pool;
  if (self->next_watched != self->member->worker_index && has_tasks_at(pool, self->next_watched)) return true;
  if (self->next_watched++ >= filch_queue_consumer_count(&pool->queue)) self->next_watched = 0;
  return false;
}

/* A worker that has just regained its place keeps it for a turn, so that a change of threads serves several jobs. */
static bool must_hand_over(const filch_pool_worker *self) {
  return filch_is_set(&self->pool->places.has_borrowers) &&
         (self->turn_length == 0 || filch_clock_ns() >= self->turn_end_ns);
}

static void count_against_turn(filch_pool_worker *self) { self->turn_length -= self->turn_length > 0; }

static bool steal_task(filch_pool_worker *self) {
  filch_places_pass_on(self->pool); /* The task may block. */
  count_against_turn(self);
  return filch_try_to_steal(self->member);
}

/* Each worker notifies one successor, which would take milliseconds to wake a large pool. */
static void wake_workers_for_backlog(const filch_pool_worker *self) {
  const filch_pool *const pool = self->pool;
  if (!self->may_claim || pool->runtime->placement.workers > pool->runtime->placement.parallelism) return;
  const int32_t backlog = filch_batch_length(atomic_load_explicit(&pool->queue.batch, memory_order_relaxed));
  if (backlog >= FILCH_BACKLOG_TO_WAKE_MORE) filch_wake_workers(pool->runtime, FILCH_EXTRA_WAKES);
}

/* Runs the job that the worker has, and then others until there are none, or until tasks or fibers are due a turn. If
 * it stops at a job that is a fiber, it returns the borrower that will run that fiber. */
static filch_borrower *run_jobs(filch_pool_worker *self) {
  filch_borrower *borrower = NULL;
  bool are_tasks_due = false;
  const bool was_working = filch_pause_work();
  const filch_inherited own = filch_inherited_get();
  bool has_job = true;
  self->misses = 0;
  if (filch_is_set(&self->pool->places.has_borrowers)) filch_notify(self->pool->runtime, NULL); /* The job may block. */
  wake_workers_for_backlog(self);
  for (uint64_t streak = 1; has_job; streak++) {
    filch_fiber *const fiber = filch_fiber_of(&self->runner.entry);
    if (fiber != NULL) {
      borrower = filch_fibers()->begin(fiber, self);
      atomic_store_explicit(&self->runs_job, false, memory_order_relaxed);
      self->may_claim = false;
      break;
    }
    atomic_store_explicit(&self->job_tier, filch_tier_of(&self->runner.entry), memory_order_relaxed);
    filch_runner_perform(&self->runner);
    if (filch_pool_is_inherited(self->pool)) break; /* The job forked, and the other jobs are the parent's. */
    count_against_turn(self);
    are_tasks_due = sees_tasks(self);
    const bool stays = !are_tasks_due && !must_hand_over(self);
    if (!stays) (void)note_look_result(self, leave_queue(self));
    has_job = stays && take_next_job(self, streak);
  }
  (void)filch_inherited_swap(own);
  filch_resume_work(was_working);
  if (are_tasks_due && !filch_pool_is_inherited(self->pool)) (void)steal_task(self);
  return borrower;
}

/* ---- The loop ---- */

static bool is_wanted(const void *pool) {
  const filch_pool *const self = pool;
  return filch_pool_has_demand(self) || filch_is_set(&self->places.has_borrowers) ||
         filch_is_set(&self->places.is_stopping);
}

static int64_t idle_time(const filch_pool *pool) {
  return pool->config.max_workers > pool->config.workers ? pool->config.idle_ns : 0;
}

filch_deadline filch_pool_idle_deadline(const filch_pool *pool) {
  return idle_time(pool) != 0 ? filch_deadline_after(idle_time(pool)) : FILCH_NO_DEADLINE;
}

/* Serves whatever ended the worker's wait. A worker whose turn is over hands its place to a waiting borrower. Otherwise
 * it tries one steal if tasks might be starved, and then runs queued jobs. If it stops at a fiber, it hands its place
 * to that fiber's carrier. A worker that finds nothing to do while borrowers wait ends its turn early. */
static filch_hand_over answer(filch_pool_worker *self, bool is_new_turn) {
  filch_pool *const pool = self->pool;
  if (is_new_turn) {
    self->misses = 0;
    self->turn_length = FILCH_TURN_LENGTH;
    self->turn_end_ns = filch_clock_ns() + FILCH_TURN_NS;
  } else if (must_hand_over(self)) {
    return filch_place_hand_over(self, NULL);
  }
  /* While borrowers wait, the scheduler returns without trying to steal. */
  const bool has_borrowers = filch_is_set(&pool->places.has_borrowers);
  const bool has_stolen = (is_new_turn || has_borrowers) && filch_pool_has_tasks(pool) && steal_task(self);
  if (filch_pool_is_inherited(pool)) return FILCH_THREAD_MUST_END;
  if (!filch_pool_begin_look(pool)) {
    if (!has_stolen && has_borrowers) self->turn_length = 0;
    return FILCH_PLACE_KEPT;
  }
  if (!take_first_job(self)) return FILCH_PLACE_KEPT;
  filch_borrower *const borrower = run_jobs(self);
  if (filch_pool_is_inherited(pool)) return FILCH_THREAD_MUST_END;
  return borrower != NULL ? filch_place_hand_over(self, borrower) : FILCH_PLACE_KEPT;
}

/* A job ends the wait of every worker that is spinning, and each wait spins afresh. So a worker that keeps missing jobs
 * goes straight to sleep, or a trickle of jobs would keep them all awake. False if it was idle for its longest. */
static bool wait_for_work(filch_pool_worker *self, const filch_wait *wait) {
  if (++self->misses > FILCH_MISSES_TO_PARK && !self->member->is_counted && !filch_wait_is_over(wait)) {
    self->misses = 0;
    filch_self_seal(self->member); /* As before any search. */
    if (!filch_searcher_park(self->member, wait)) {
      filch_searcher_end(self->member, wait, true);
      return false;
    }
  }
  return filch_work_until(self->member, wait);
}

void filch_pool_worker_loop(void *worker) {
  filch_pool_worker *const self = worker;
  filch_pool *const pool = self->pool;
  filch_wait wait = {.is_over = is_wanted, .condition = pool, .most_sleep_ns = idle_time(pool)};
  filch_self.pool_worker = self;
  for (filch_hand_over last = FILCH_PLACE_REGAINED; last != FILCH_THREAD_MUST_END;) {
    const bool is_idle = !wait_for_work(self, &wait);
    if (filch_is_set(&pool->places.is_stopping) || (is_idle && filch_place_retire(self))) break;
    wait.most_sleep_ns = is_idle ? 0 : idle_time(pool);
    last = answer(self, last == FILCH_PLACE_REGAINED);
  }
  filch_self.pool_worker = NULL;
}
