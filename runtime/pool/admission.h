/* Accepting a job, or refusing it. */
#ifndef FILCH_POOL_ADMISSION_H
#define FILCH_POOL_ADMISSION_H

#include "runtime/pool/fiber_hooks.h"

/* Submits under the given policy. The arguments have been checked, and `fiber` and `future` may be null. */
filch_status filch_pool_admit(filch_pool *pool, filch_job job, void *argument, const filch_job_options *options,
                              filch_full_policy policy, filch_fiber *fiber, filch_future **future);

/* Checks what a submit was given, and reads its options into `own`. */
filch_status filch_pool_check_submit(const filch_pool *pool, filch_job job, const filch_job_options *options,
                                     size_t options_size, filch_job_options *own);

#endif
