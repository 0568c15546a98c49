/* A fiber's stack may be too small for a plain job that was meant for a worker. */
#ifndef FILCH_FIBER_JOB_STACK_H
#define FILCH_FIBER_JOB_STACK_H

#include "runtime/fiber/state.h"

/* As filch_runner_run_inline(), from this fiber's stack, but on one of a worker's size. If there is no memory for that,
 * the job gets what the fiber has. */
void filch_run_on_job_stack(filch_fiber *holder, filch_runner *runner);

#endif
