/* Stand-ins: members for code that runs in a worker's place on another thread, and that can be suspended.
 *
 * A client sets `filch_self.stands_for` to a worker that runs nothing meanwhile. The code then has that worker's index
 * and slot. At its first spawn it takes a stand-in, whose tasks stay stealable while the code is suspended. There may
 * be thousands, so searches drop the stand-ins that are suspended and have no work. */
#ifndef FILCH_SCHEDULER_STAND_IN_H
#define FILCH_SCHEDULER_STAND_IN_H

#include "runtime/scheduler/state.h"

/* Makes a stand-in the running code's member. Null if there is no memory. */
filch_member *filch_stand_in_take(void);

/* Each of these three is called while no cursor is attached to the stand-in. */
void filch_stand_in_resume(filch_member *stand_in, const filch_member *worker);
void filch_stand_in_suspend(filch_member *stand_in);
void filch_stand_in_give_back(filch_member *stand_in);

/* Under the lock of its request list. Has searches visit the stand-in; but not in a runtime of one worker, where a
 * stolen task that blocked would stop everything. */
void filch_stand_in_list(filch_member *stand_in);

bool filch_visit_stand_ins(const filch_runtime *runtime, bool (*visit)(filch_member *stand_in, void *context),
                           void *context);

/* `next_made` leads from here through all the others. */
static inline filch_member *filch_newest_stand_in(const filch_runtime *runtime) {
  return atomic_load_explicit(&runtime->stand_ins.made, memory_order_acquire); /* Pairs with the making of one. */
}

void filch_stand_ins_free(filch_runtime *runtime);

#endif
