/* All that a pool knows of fibers. It calls them through pointers, so that a program without fibers links none. */
#ifndef FILCH_POOL_FIBER_HOOKS_H
#define FILCH_POOL_FIBER_HOOKS_H

#include <filch/pool.h>

typedef struct filch_fiber filch_fiber;
struct filch_runner;

/* Those that wait for one thing, oldest first, under that thing's lock. All zero is empty. */
typedef struct filch_wait_queue {
  struct filch_waiter *first, *last;
} filch_wait_queue;

/* What becomes of a thread while the code on it waits for one of a pool's futures. */
typedef enum filch_wait_mode {
  FILCH_HOLDS_THREAD,
  FILCH_SUSPENDS,    /* It is a fiber that can give way. */
  FILCH_LENDS_THREAD /* It is a plain job on one of that pool's workers, whose fibers can run meanwhile. */
} filch_wait_mode;

typedef struct filch_fiber_hooks {
  /* On a worker: takes the job over from the runner, which it leaves unlisted. */
  void (*begin)(filch_fiber *fiber, struct filch_runner *runner);
  /* The job has been run or dropped, and its future is about to be ready. */
  void (*end)(filch_fiber *fiber, filch_future *future);

  /* On a worker: runs its fibers that are ready. */
  void (*run_ready)(filch_pool *pool, uint32_t worker_index);

  /* filch_runner_run_to_end() for a job that is to run on the stack at hand, whoever's that is. */
  void (*run_in_place)(struct filch_runner *runner);

  bool (*is_on_fiber)(void);
  filch_wait_mode (*wait_mode)(const filch_pool *pool);
  /* Runs the worker's fibers until this fiber's future is ready. It is begun first, if a runner has its job. */
  void (*lend_thread)(filch_future *future, struct filch_runner *runner);
  /* In place of blocking, on a fiber. FILCH_OK once the future is ready. */
  filch_status (*await)(filch_future *future, filch_deadline deadline);

  /* Under the future's lock. */
  void (*cancel)(filch_fiber *fiber);
  bool (*needs_this_thread)(const filch_fiber *fiber);
  void (*notify_all)(filch_wait_queue *queue);

  void (*shut_down)(filch_pool *pool);
  void (*close_runtime)(filch_pool *pool); /* In place of filch_pool_workers_stop(). */
} filch_fiber_hooks;

/* Null until some pool is given fibers. It points to a constant, so any order of loading it will do. */
extern __attribute__((visibility("hidden"))) _Atomic(const filch_fiber_hooks *) filch_installed_fiber_hooks;

static inline const filch_fiber_hooks *filch_fibers(void) {
  return atomic_load_explicit(&filch_installed_fiber_hooks, memory_order_relaxed);
}

static inline bool filch_is_on_fiber(void) { return filch_fibers() != NULL && filch_fibers()->is_on_fiber(); }

#endif
