/* Accepting a job, or refusing it. */
#ifndef FILCH_POOL_ADMISSION_H
#define FILCH_POOL_ADMISSION_H

#include <filch/pool.h>

/* Submits under the given policy. All is valid, and `future` may be null. */
filch_status filch_pool_admit(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                              filch_full_policy policy, filch_future **future);

#endif
