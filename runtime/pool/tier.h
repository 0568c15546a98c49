/* A fiber's sync holds its thread until the stolen work has ended, and that work may be waiting for fibers that it has
 * started. So those belong to the next *tier*, and fibers of different tiers have different carriers. Any other job or
 * fiber has the tier of the code that submits it, which is usually 0.
 *
 * The tiers above 0 form a cycle, which bounds the number of carriers. A sync that waits for the next tier takes up a
 * worker, and the cycle is longer than the pool has workers, so such waits cannot go all the way round. */
#ifndef FILCH_POOL_TIER_H
#define FILCH_POOL_TIER_H

#include <filch/pool.h>
#include <stdint.h>

/* For a job or fiber that the running code submits to the pool. */
uint32_t filch_tier_of_new_job(const filch_pool *pool);

#endif
