/* A plain job that waits for a fiber of its own pool holds a place and a worker's thread, and the pool may have no
 * other. So the job helps. It follows the chain of fibers that wait for each other, and lends its place to those
 * fibers. If that chain ends at a job that is still queued, the helper takes the job out of turn: it starts a fiber,
 * and runs a plain job itself if the pool has stalled (stalls.h). It runs no other plain job. Unrelated fibers may use
 * its place only as pool/lending.h and stolen_waits.h allow.
 *
 * A job that an outside submitter runs holds no place. It only runs the fiber itself, if that is still queued.
 *
 * A group's task, a stolen task or a plain job on a fiber's stack helps in the same way, and that fiber is then its
 * carrier's *holder*. It stays on its thread and keeps its worker index, so locks and scratch memory survive. It runs
 * those of the carrier's fibers that it depends on, and no others. A chain ends at a holder, which sees to the rest. */
#ifndef FILCH_FIBER_HELPING_H
#define FILCH_FIBER_HELPING_H

#include "runtime/fiber/state.h"

/* For a plain job or a task of the future's pool. Returns once the future's fiber has ended, or the caller's fiber has
 * been interrupted.
 *
 * But it may return false at once, which means FILCH_WOULD_DEADLOCK, if that fiber has begun on the caller's own
 * thread: it may need the thread's other fibers, which a holder cannot run. Only an *admitted* fiber is refused: one
 * that has been under way while no carrier was closed and no place was lent. Any other may have begun only because the
 * pool ran it early, which the program could not foresee. */
bool filch_fiber_help(filch_future *future);

/* The same for the holder's sync, which is never refused. */
void filch_fiber_help_from_sync(filch_fiber *holder, filch_future *future);

#endif
