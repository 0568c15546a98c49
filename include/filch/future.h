/** @file
 * The outcome of a job that was submitted to a pool. Any thread may use a future, also after its pool is gone.
 *
 * An outcome is FILCH_OK, FILCH_FAILED, FILCH_DISCARDED or FILCH_CANCELLED. Wherever `error` is asked for, it may be
 * null; it is set to what the job returned if that failed, and otherwise to 0. In the child of a fork, a future whose
 * job had not ended gives FILCH_FORKED.
 */
#ifndef FILCH_FUTURE_H
#define FILCH_FUTURE_H

#include <filch/deadline.h>
#include <filch/detail/check.h>
#include <filch/status.h>

FILCH_DETAIL_BEGIN_C

/** Made by filch_pool_submit(), and valid until filch_future_release(). */
typedef struct filch_future filch_future;

/** Waits for the job to end, and returns its outcome. If the caller is a plain job of the same pool, and the awaited
 * one has not started, the caller runs it; and as a last resort, a job that an awaited fiber waits for. A job that
 * waits for itself gets FILCH_WOULD_DEADLOCK. So may a job or a group's task that holds the awaited fiber's thread. */
FILCH_DETAIL_API filch_status filch_future_wait(filch_future *future, int *error);

/** Returns the outcome, or FILCH_TIMED_OUT. It never runs the job. */
FILCH_DETAIL_API filch_status filch_future_wait_until(filch_future *future, filch_deadline deadline, int *error);

/** Returns the outcome, or FILCH_PENDING. */
FILCH_DETAIL_API filch_status filch_future_poll(const filch_future *future, int *error);

/** Takes the job out of its queue and runs its clean-up; or returns FILCH_TOO_LATE if it has started or ended.
 * A fiber that has started is interrupted instead, and the result is FILCH_PENDING. */
FILCH_DETAIL_API filch_status filch_future_cancel(filch_future *future);

/** Is told how a job ended. */
typedef void (*filch_completion)(filch_status outcome, int error, void *context);

/** Has the callback called once: by the thread that ends the job, or here if it has ended. A future may have many,
 * which run in order. A wait for the future does not wait for them, but filch_pool_wait() does. */
FILCH_DETAIL_API filch_status filch_future_on_completion(filch_future *future, filch_completion callback,
                                                         void *context);

/** Gives up the handle, at any time. The job and its callbacks still run. Accepts null. */
FILCH_DETAIL_API void filch_future_release(filch_future *future);

#if defined(FILCH_CHECKED) && !defined(FILCH_DETAIL_LIBRARY)
#define FILCH_DETAIL_LIVE(future) \
  FILCH_DETAIL_CONVERT(filch_future *, filch_detail_check_future_use(FILCH_DETAIL_SITE(future), future))
#define filch_future_wait(future, ...) filch_future_wait(FILCH_DETAIL_LIVE(future), __VA_ARGS__)
#define filch_future_wait_until(future, ...) filch_future_wait_until(FILCH_DETAIL_LIVE(future), __VA_ARGS__)
#define filch_future_poll(future, ...) filch_future_poll(FILCH_DETAIL_LIVE(future), __VA_ARGS__)
#define filch_future_cancel(future) filch_future_cancel(FILCH_DETAIL_LIVE(future))
#define filch_future_on_completion(future, ...) filch_future_on_completion(FILCH_DETAIL_LIVE(future), __VA_ARGS__)
#define filch_future_release(future) \
  filch_future_release(              \
      FILCH_DETAIL_CONVERT(filch_future *, filch_detail_check_future_release(FILCH_DETAIL_SITE(future), future)))
#endif

FILCH_DETAIL_END_C

#endif
