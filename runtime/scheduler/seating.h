/* Who sits where, and so the order in which a thief tries its victims. */
#ifndef FILCH_SCHEDULER_SEATING_H
#define FILCH_SCHEDULER_SEATING_H

#include "runtime/scheduler/member.h"

/* Leaves the calling thread's seat vacant, if callers have one, and gives the others to the workers. */
void filch_seating_arrange(filch_runtime *runtime);

/* Under the runtime's lock. If the calling thread is a caller on a worker's core, moves that worker to the vacant one.
 */
void filch_seating_make_room(filch_runtime *runtime);

/* Visits the other members, nearest first and from a random start among equals, until a visit returns true. One that is
 * changing seats may be missed. */
bool filch_visit_victims(filch_member *thief, bool (*visit)(filch_member *victim, void *context), void *context);

#endif
