#include "runtime/observe/hooks.h"

#include "runtime/observe/trace.h"

/* Every thread that hands out work comes here, even if it never steals or sleeps. */
static bool enter_library(void) {
  filch_trace_note_thread();
  return filch_is_profiling() && filch_observe_pause();
}

/* The scheduler's use of this table is what makes a static link include the recorder, so that FILCH_PROFILE works in a
 * program that never calls it. */
const filch_observer_hooks filch_observer = {
    .pause = enter_library,
    .resume = filch_observe_resume,
    .spawn = filch_observe_spawn,
    .sync = filch_observe_sync,
    .name_task = filch_observe_name_task,
    .demand = filch_observe_demand,
    .activity = filch_observe_activity,
    .wakeup = filch_observe_wakeup,
    .theft = filch_observe_theft,
    .thread_exit = filch_observe_thread_exit,
    .fork_in_child = filch_observe_fork_in_child,
#ifdef FILCH_CHECKED
    .check_call = filch_detail_check_call,
    .check_return = filch_detail_check_return,
    .check_thread_end = filch_detail_check_thread_end,
#endif
};
