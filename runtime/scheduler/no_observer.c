/* The hooks of a scheduler that is linked without observe/. No recording ever runs, so the others are never called. */
#include "runtime/scheduler/observer.h"

static void do_nothing(void) {}

#ifdef FILCH_CHECKED
static filch_detail_open_call check_no_call(void) { return (filch_detail_open_call){0}; }
static void check_no_return(const filch_detail_open_call *call) { (void)call; }
#endif

__attribute__((weak)) const filch_observer_hooks filch_observer = {
    .thread_exit = do_nothing,
    .fork_in_child = do_nothing,
#ifdef FILCH_CHECKED
    .check_call = check_no_call,
    .check_return = check_no_return,
    .check_thread_end = do_nothing,
#endif
};
