/* The threads of a pool's workers. */
#ifndef FILCH_POOL_WORKER_THREADS_H
#define FILCH_POOL_WORKER_THREADS_H

#include "runtime/pool/places.h"

/* Makes the pool's runtime and queue, and starts the first threads. On failure nothing is left. */
filch_status filch_places_start(filch_pool *pool);

/* Joins the workers' threads. Every job has ended. */
void filch_places_stop(filch_pool *pool);

/* Frees the runtime and the queue, after that. */
void filch_places_free(filch_pool *pool);

/* ---- On a worker's thread ---- */

/* Frees the place if the pool has a thread to spare. The thread must then end. */
bool filch_place_retire(filch_pool_worker *self);

typedef enum filch_hand_over { FILCH_PLACE_KEPT, FILCH_PLACE_REGAINED, FILCH_THREAD_MUST_END } filch_hand_over;

/* Hands the place to the borrower, or with null to the one that has waited longest, and rests; or else runs
 * the turn of a hosted borrower. The place is kept if no such borrower needs one. */
filch_hand_over filch_place_hand_over(filch_pool_worker *self, filch_borrower *borrower);

#endif
