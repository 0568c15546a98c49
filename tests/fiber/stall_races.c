/* A job waits for a fiber, which waits for a job. The first runs the second only if the pool has stalled. */
#include <string.h>

#include "runtime/pool/state.h"
#include "runtime/pool/tuning.h"
#include "tests/fiber/abandoned_job.h"
#include "tests/fiber/trap.h"
#include "tests/support/stealing.h"
#include "tests/support/threads.h"

static const char left_to_busy_workers[] = "helper: left a job to busy workers";
static const char sampled[] = "stall: sampled";

/* What the pool is told of its threads. CPU time is magnified, so that any share of a crowded machine counts. */
typedef enum shown_load { NO_LOAD, CPU_TIME_ONLY, RUNNABLE_ONLY } shown_load;
static _Atomic shown_load shown;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap fixes these names. */
int64_t __real_filch_read_cpu_ns(pthread_t thread);
int64_t __wrap_filch_read_cpu_ns(pthread_t thread);
bool __real_filch_read_is_runnable(int32_t id);
bool __wrap_filch_read_is_runnable(int32_t id);

int64_t __wrap_filch_read_cpu_ns(pthread_t thread) {
  return shown == CPU_TIME_ONLY ? 1000 * __real_filch_read_cpu_ns(thread) : 0;
}

bool __wrap_filch_read_is_runnable(int32_t id) { return shown == RUNNABLE_ONLY && __real_filch_read_is_runnable(id); }
/* NOLINTEND(bugprone-reserved-identifier) */

/* Two samples show that a pool is asleep, unless a thread was late to lie down. One that polls takes about twenty. */
enum { A_FEW_SAMPLES = 4 };
static _Atomic int samples;

static void count_sample(const char *name) { samples += strcmp(name, sampled) == 0; }

static void begin_case(shown_load load) {
  reset_trap();
  shown = load;
  samples = 0;
  on_race_point = count_sample;
}

static filch_future *submit_at(filch_priority priority, filch_pool *pool, filch_job job, void *argument) {
  filch_future *future = NULL;
  OK(filch_pool_submit_with(pool, job, argument, &(filch_job_options){.priority = priority}, &future));
  return future;
}

#define CLOSED_BLOCKADE \
  { .has_begun = {LATCH_CLOSED}, .may_end = LATCH_CLOSED }

/* The watch is the same for both kinds of waiter, so most cases use a task, whose delay is the shorter. */
typedef struct task_call {
  filch_job job;
  void *argument;
} task_call;

static int call_in_task(void *argument) {
  const task_call *const call = *(void **)argument;
  return call->job(call->argument);
}

static int call_in_group(void *call) { return run_in_group(call_in_task, call); }

/* The call lasts as long as the enclosing block. */
#define AS_TASK(job, argument) call_in_group, (&(task_call){job, argument})

static void cancel_once_job_has_begun(abandoned_job *own, filch_future *top) {
  latch_wait(&own->has_job_begun);
  CHECK(filch_future_cancel(own->middle) == FILCH_PENDING && finish(top) == 0 && finish(own->middle) == 0);
  OK(filch_pool_destroy(own->pool));
}

/* ---- Workers that are blocked ---- */

static void cancel_beside_blocked_workers(filch_pool *pool) {
  begin_case(NO_LOAD);
  abandoned_job own = {.pool = pool, .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
  blockade other;
  block_workers(pool, pool->runtime->workers_made - 1, &other);
  trap = left_to_busy_workers;
  filch_future *const top = submit(pool, await_middle_then_release_job, &own);
  latch_wait(&is_trapped);
  latch_open(&other.may_end);
  latch_wait(&own.has_job_begun);
  latch_open(&is_released);
  cancel_once_job_has_begun(&own, top);
}

CASE(a_helping_job_leaves_a_fibers_job_to_a_busy_worker_and_so_outlives_a_cancel) {
  cancel_beside_blocked_workers(pool_of(2));
}

static int await_new_job(void *pool) { return finish(submit(pool, do_nothing, NULL)); }

static int await_fiber_that_awaits_job(void *pool) { return finish(start(pool, await_new_job, pool)); }

typedef struct two_delays {
  filch_pool *pool;
  blockade second_blocker;
} two_delays;

/* Each job is the first of its ring, so the queue seems not to have moved between them. */
static int await_two_jobs_far_apart(void *argument) {
  two_delays *const own = argument;
  filch_future *const first = submit_at(FILCH_PRIORITY_HIGH, own->pool, do_nothing, NULL);
  OK(filch_pool_execute(own->pool, join_blockade, &own->second_blocker));
  CHECK(finish(first) == 0);
  OK(filch_fiber_sleep(FILCH_LAST_RESORT_NS));
  latch_wait(&own->second_blocker.has_begun[0]);
  trap = left_to_busy_workers;
  return finish(submit_at(FILCH_PRIORITY_LOW, own->pool, do_nothing, NULL)) != 0 || trap != NULL;
}

static int await_fiber_with_two_delays(void *argument) {
  two_delays *const own = argument;
  return finish(start(own->pool, await_two_jobs_far_apart, own));
}

CASE(a_short_delay_long_ago_is_no_stall) {
  begin_case(NO_LOAD);
  two_delays own = {pool_of(2), CLOSED_BLOCKADE};
  blockade first_blocker;
  block_workers(own.pool, 1, &first_blocker);
  trap = sampled;
  filch_future *const top = submit(own.pool, AS_TASK(await_fiber_with_two_delays, &own));
  latch_wait(&is_trapped);
  latch_open(&first_blocker.may_end);
  latch_wait(&own.second_blocker.has_begun[0]);
  latch_open(&is_released);
  CHECK(finish(top) == 0);
  latch_open(&own.second_blocker.may_end);
  OK(filch_pool_destroy(own.pool));
}

static size_t count_future_waits(filch_pool *pool) {
  size_t count = 0;
  for (size_t i = 0; i < pool->runtime->workers_made; i++) {
    filch_pool_worker *const place = &pool->places.workers[i];
    filch_lock_acquire(&place->awaited_lock);
    count += place->awaited != NULL;
    filch_lock_release(&place->awaited_lock);
  }
  return count;
}

typedef struct awaited_job {
  filch_pool *pool;
  latch has_begun;
} awaited_job;

static int nest_once_awaited(void *argument) {
  awaited_job *const own = argument;
  latch_open(&own->has_begun);
  AWAIT(count_future_waits(own->pool) + own->pool->runtime->sleeping_joiners == 1);
  return await_fiber_that_awaits_job(own->pool);
}

static int await_running_job(void *argument) {
  awaited_job *const own = argument;
  filch_future *const future = submit(own->pool, nest_once_awaited, own);
  latch_wait(&own->has_begun);
  return finish(future);
}

static int await_future(void *future) { return finish(future); }

/* The task is spawned only when no worker is free to steal it. */
static int await_running_job_in_group(void *argument) {
  awaited_job *const own = argument;
  filch_future *const future = submit(own->pool, nest_once_awaited, own);
  latch_wait(&own->has_begun);
  return call_in_group(&(task_call){await_future, future});
}

static void nest_in_task(void *argument) { CHECK(nest_once_awaited(argument) == 0); }

static int sync_running_task(void *argument) {
  run_on_thief(nest_in_task, argument);
  return 0;
}

CASE(a_helper_runs_a_fibers_job_at_once_only_while_the_other_worker_awaits_a_future_or_syncs) {
  for (int variant = 0; variant < 4; variant++) {
    begin_case(NO_LOAD);
    awaited_job own = {pool_of(2), LATCH_CLOSED};
    filch_future *const top = variant < 2    ? (variant ? start : submit)(own.pool, sync_running_task, &own)
                              : variant == 2 ? submit(own.pool, await_running_job, &own)
                                             : start(own.pool, await_running_job_in_group, &own);
    CHECK(finish(top) == 0 && samples < 2);
    cancel_beside_blocked_workers(own.pool);
  }
}

static _Thread_local bool is_slow_to_wake;
static latch is_slow_waiter_asleep;

/* The slow thread goes on only when a helper has left its job to others. */
static void hold_slow_waiter(const char *name) {
  if (!is_slow_to_wake || strcmp(name, "wait queue: about to block") != 0) return;
  is_slow_to_wake = false;
  latch_open(&is_slow_waiter_asleep);
  latch_wait(&is_trapped);
}

static int await_slowly(void *future) {
  is_slow_to_wake = true;
  return finish(future);
}

CASE(a_worker_whose_future_is_ready_is_not_waiting_although_it_has_yet_to_wake) {
  for (int is_fiber = 0; is_fiber < 2; is_fiber++) {
    begin_case(NO_LOAD);
    on_race_point = hold_slow_waiter;
    is_slow_waiter_asleep = (latch)LATCH_CLOSED;
    abandoned_job own = {.pool = pool_of(2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
    blockade awaited = CLOSED_BLOCKADE;
    filch_future *const future = (is_fiber ? start : submit)(own.pool, join_blockade, &awaited);
    latch_wait(&awaited.has_begun[0]);
    OK(filch_pool_execute(own.pool, await_slowly, future));
    latch_wait(&is_slow_waiter_asleep);
    latch_open(&awaited.may_end);
    latch_open(&is_released);
    trap = left_to_busy_workers;
    cancel_once_job_has_begun(&own, submit(own.pool, await_middle_then_release_job, &own));
  }
}

typedef struct saturation {
  filch_pool *pool;
  filch_channel *gates[2];
  blockade first_job, other_work;
} saturation;

static int await_blocked_job(void *argument) {
  saturation *const own = argument;
  return finish(submit(own->pool, join_blockade, &own->first_job));
}

static int await_job_after_gate(void *argument) {
  const saturation *const own = argument;
  return get_one(own->gates[1]) != FILCH_CLOSED || await_new_job(own->pool) != 0;
}

static int help_first(void *own) { return finish(start(((saturation *)own)->pool, await_blocked_job, own)); }
static int help_second(void *own) { return finish(start(((saturation *)own)->pool, await_job_after_gate, own)); }

static int wait_then_work(void *argument) {
  saturation *const own = argument;
  return finish(start(own->pool, get_one, own->gates[0])) != FILCH_CLOSED || join_blockade(&own->other_work) != 0;
}

CASE(a_pool_stays_saturated_while_a_helper_runs_a_job_and_no_longer) {
  begin_case(NO_LOAD);
  saturation own = {pool_of(3), {channel_of(1), channel_of(1)}, CLOSED_BLOCKADE, CLOSED_BLOCKADE};
  OK(filch_pool_execute(own.pool, wait_then_work, &own));
  filch_future *const second = submit(own.pool, help_second, &own);
  AWAIT(count_future_waits(own.pool) == 2);
  filch_future *const first = submit(own.pool, help_first, &own);
  latch_wait(&own.first_job.has_begun[0]);
  OK(filch_channel_close(own.gates[0]));
  latch_wait(&own.other_work.has_begun[0]);
  latch_open(&is_released);
  trap = left_to_busy_workers;
  OK(filch_channel_close(own.gates[1]));
  CHECK(finish(second) == 0 && trap != NULL);
  latch_open(&own.first_job.may_end);
  CHECK(finish(first) == 0);
  latch_open(&own.other_work.may_end);
  cancel_beside_blocked_workers(own.pool);
  for (size_t i = 0; i < 2; i++) filch_channel_destroy(own.gates[i]);
}

typedef struct lent_sync {
  filch_pool *pool;
  blockade others[2];
  decoy stolen;
} lent_sync;

static int sync_decoy(void *argument) {
  lent_sync *const own = argument;
  latch_open(&own->others[0].may_end);
  send_decoy(&own->stolen);
  filch_sync(occupy_thief, &own->stolen.record);
  return 0;
}

static int await_syncing_fiber(void *own) { return finish(start(((lent_sync *)own)->pool, sync_decoy, own)); }

CASE(a_fiber_that_syncs_in_a_lent_place_is_not_a_second_waiting_worker) {
  begin_case(NO_LOAD);
  lent_sync own = {.pool = pool_of(3)};
  for (size_t i = 0; i < 2; i++) block_workers(own.pool, 1, &own.others[i]);
  filch_future *const lender = submit(own.pool, await_syncing_fiber, &own);
  AWAIT(own.pool->runtime->sleeping_joiners == 1);
  latch_open(&own.others[1].may_end);
  latch_open(&is_released);
  trap = left_to_busy_workers;
  CHECK(finish(submit(own.pool, AS_TASK(await_fiber_that_awaits_job, own.pool))) == 0 && trap == NULL);
  latch_open(&own.stolen.may_end);
  CHECK(finish(lender) == 0);
  OK(filch_pool_destroy(own.pool));
}

/* ---- Workers that compute, sleep or poll ---- */

typedef struct spinner {
  latch has_begun;
  _Atomic bool may_end;
  pid_t thread;
} spinner;

static int spin(void *argument) {
  spinner *const own = argument;
  own->thread = gettid();
  latch_open(&own->has_begun);
  while (!own->may_end) continue;
  return 0;
}

CASE(a_job_or_fiber_that_computes_for_long_is_no_stall) {
  for (int variant = 0; variant < 4; variant++) {
    begin_case(variant / 2 ? RUNNABLE_ONLY : CPU_TIME_ONLY);
    abandoned_job own = {.pool = pool_of(2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
    spinner other = {.has_begun = LATCH_CLOSED};
    filch_future_release((variant % 2 ? start : submit)(own.pool, spin, &other));
    latch_wait(&other.has_begun);
    filch_future *const top = submit(own.pool, AS_TASK(await_middle_then_release_job, &own));
    AWAIT(samples > 2);
    other.may_end = true;
    cancel_once_job_has_begun(&own, top);
  }
}

static spinner ending_spinner;

/* The fiber's end needs a lock that the helper holds while it looks. */
static void end_spinner_at_second_sample(const char *name) {
  if (strcmp(name, sampled) != 0 || ++samples != 2) return;
  ending_spinner.may_end = true;
  AWAIT(count_blockings(&ending_spinner.thread, 1) != UINT64_MAX);
}

CASE(a_thread_that_sleeps_only_during_one_look_is_no_stall) {
  begin_case(RUNNABLE_ONLY);
  on_race_point = end_spinner_at_second_sample;
  abandoned_job own = {.pool = pool_of(2), .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
  ending_spinner = (spinner){.has_begun = LATCH_CLOSED};
  filch_future_release(start(own.pool, spin, &ending_spinner));
  latch_wait(&ending_spinner.has_begun);
  cancel_once_job_has_begun(&own, submit(own.pool, AS_TASK(await_middle_then_release_job, &own)));
}

CASE(a_sleeping_pool_stalls_early_although_its_helper_keeps_looking) {
  for (int variant = 0; variant < 4; variant++) {
    begin_case(variant / 2 ? RUNNABLE_ONLY : CPU_TIME_ONLY);
    filch_pool *const pool = pool_of(2);
    blockade other;
    block_workers(pool, 1, &other);
    CHECK(finish((variant % 2 ? start : submit)(pool, AS_TASK(await_fiber_that_awaits_job, pool))) == 0);
    CHECK(samples >= 2 && samples <= A_FEW_SAMPLES);
    latch_open(&other.may_end);
    OK(filch_pool_destroy(pool));
  }
}

typedef struct late_nesting {
  filch_pool *pool;
  blockade before, after;
} late_nesting;

static void nest(void *pool) { CHECK(await_fiber_that_awaits_job(pool) == 0); }

static void stay_outstanding(void *unused) { (void)unused; }

static int nest_with_spawn_outstanding(void *argument) {
  late_nesting *const own = argument;
  CHECK(join_blockade(&own->before) == 0);
  filch_join(nest, own->pool, stay_outstanding, NULL);
  return join_blockade(&own->after);
}

static void await_next_look(void) {
  trap = left_to_busy_workers;
  AWAIT(trap == NULL);
}

CASE(beside_endless_computing_parallel_work_finishes_its_nested_wait_while_a_plain_job_waits_on) {
  begin_case(CPU_TIME_ONLY);
  filch_pool *const pool = pool_of(3);
  spinner other = {.has_begun = LATCH_CLOSED};
  OK(filch_pool_execute(pool, spin, &other));
  latch_wait(&other.has_begun);
  late_nesting late = {pool, CLOSED_BLOCKADE, CLOSED_BLOCKADE};
  filch_future *const parallel_work = submit(pool, nest_with_spawn_outstanding, &late);
  latch_wait(&late.before.has_begun[0]);
  abandoned_job own = {.pool = pool, .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
  filch_future *const top = submit(pool, await_middle_then_release_job, &own);
  latch_open(&is_released);
  await_next_look();
  latch_open(&late.before.may_end);
  latch_wait(&late.after.has_begun[0]);
  CHECK(samples > A_FEW_SAMPLES);
  await_next_look();
  other.may_end = true;
  latch_open(&late.after.may_end);
  CHECK(finish(parallel_work) == 0);
  cancel_once_job_has_begun(&own, top);
}

/* ---- After a stall ---- */

static void nest_twice_beside_blocked_worker(filch_pool *pool, int64_t least_delay_ns, filch_job job, void *argument) {
  begin_case(NO_LOAD);
  blockade other;
  block_workers(pool, 1, &other);
  const filch_deadline earliest_end = filch_deadline_after(least_delay_ns);
  CHECK(finish(submit(pool, job, argument)) == 0 && filch_deadline_after(0) >= earliest_end);
  samples = 0;
  CHECK(finish(submit(pool, job, argument)) == 0 && samples == 0);
  latch_open(&other.may_end);
  OK(filch_pool_wait(pool));
}

CASE(each_kind_of_waiter_is_delayed_once_and_a_job_still_waits_for_workers_that_compute) {
  filch_pool *const pool = pool_of(2);
  nest_twice_beside_blocked_worker(pool, FILCH_LAST_RESORT_NS, AS_TASK(await_fiber_that_awaits_job, pool));
  nest_twice_beside_blocked_worker(pool, FILCH_BLOCKED_JOB_NS, await_fiber_that_awaits_job, pool);
  begin_case(RUNNABLE_ONLY);
  spinner other = {.has_begun = LATCH_CLOSED};
  OK(filch_pool_execute(pool, spin, &other));
  latch_wait(&other.has_begun);
  abandoned_job own = {.pool = pool, .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
  filch_future *const top = submit(pool, await_middle_then_release_job, &own);
  latch_open(&is_released);
  for (int look = 0; look < 10; look++) await_next_look();
  other.may_end = true;
  cancel_once_job_has_begun(&own, top);
}

static int nest_on_thief(void *pool) {
  run_on_thief(nest, pool);
  return 0;
}

CASE(a_stolen_task_is_the_same_kind_of_waiter_as_a_groups) {
  begin_case(NO_LOAD);
  filch_pool *const pool = pool_of(3);
  blockade others[2];
  for (size_t i = 0; i < 2; i++) block_workers(pool, 1, &others[i]);
  CHECK(finish(submit(pool, AS_TASK(await_fiber_that_awaits_job, pool))) == 0);
  latch_open(&others[0].may_end);
  samples = 0;
  CHECK(finish(submit(pool, nest_on_thief, pool)) == 0 && samples == 0);
  latch_open(&others[1].may_end);
  OK(filch_pool_destroy(pool));
}

/* ---- A backlog of jobs that sleep ---- */

enum { BACKLOG = 8 };
static struct {
  abandoned_job behind;
  filch_priority priority;
  blockade jobs[BACKLOG];
  size_t step;
} backlog;

/* Between two looks of the helper, time passes and the other worker goes on to the next job. */
static void step_through_backlog(const char *name) {
  if (strcmp(name, left_to_busy_workers) != 0 || backlog.step == BACKLOG) return;
  nap_us(FILCH_LAST_RESORT_NS / 2000);
  latch_open(&backlog.jobs[backlog.step++].may_end);
  latch_wait(backlog.step < BACKLOG ? &backlog.jobs[backlog.step].has_begun[0] : &backlog.behind.has_job_begun);
}

static int queue_backlog_and_await_middle(void *pool) {
  for (size_t i = 1; i < BACKLOG; i++) {
    backlog.jobs[i] = (blockade)CLOSED_BLOCKADE;
    filch_future_release(submit_at(backlog.priority, pool, join_blockade, &backlog.jobs[i]));
  }
  return await_middle_then_release_job(&backlog.behind);
}

CASE(a_queue_that_moves_is_no_stall) {
  for (int is_urgent = 0; is_urgent < 2; is_urgent++) {
    begin_case(NO_LOAD);
    filch_pool *const pool = pool_of(2);
    backlog.behind = (abandoned_job){.pool = pool, .has_job_begun = LATCH_CLOSED, .is_middle_over = LATCH_CLOSED};
    backlog.priority = is_urgent ? FILCH_PRIORITY_HIGH : FILCH_PRIORITY_NORMAL;
    backlog.step = 0;
    block_workers(pool, 1, &backlog.jobs[0]);
    on_race_point = step_through_backlog;
    cancel_once_job_has_begun(&backlog.behind, submit(pool, AS_TASK(queue_backlog_and_await_middle, pool)));
    CHECK(backlog.step == BACKLOG);
  }
}
