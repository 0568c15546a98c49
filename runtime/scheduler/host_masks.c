/* A way out of a worker's pin and blocked signals, for starting other programs. */
#include <filch/worker.h>

#include "runtime/platform/thread.h"

void filch_call_with_host_masks(filch_function function, void *context) {
  filch_thread_call_with_host_masks(function, context);
}
