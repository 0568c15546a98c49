#include "runtime/fiber/job_stack.h"

#include "runtime/platform/stack_slab.h"

typedef struct job_call {
  filch_runner *runner;
  void *context; /* The user's. */
  filch_cpu_context caller, callee;
} job_call;

static void job_main(void) {
  job_call *const call = filch_self.context;
  filch_self.context = call->context;
  filch_cpu_context_begin(&call->caller);
  filch_runner_run_inline(call->runner);
  filch_cpu_context_switch(&call->callee, &call->caller, true);
}

void filch_run_on_job_stack(filch_fiber *holder, filch_runner *runner) {
  filch_slab slab;
  if (!filch_slab_map(&slab, runner->pool->runtime->stack_size, 1)) {
    filch_runner_run_inline(runner);
    return;
  }
  job_call call = {.runner = runner, .context = filch_self.context, .callee.stack = filch_slab_stack(&slab, 0)};
  const filch_stack own = holder->cpu_context.stack;
  holder->cpu_context.stack = call.callee.stack; /* The job may run fibers in turn, which switch back to it. */
  filch_self.context = &call;                    /* The argument of job_main(). */
  filch_cpu_context_start(&call.caller, &call.callee, job_main);
  filch_cpu_context_discard(&call.callee);
  holder->cpu_context.stack = own;
  filch_slab_unmap(&slab);
}
