/* Tasks that start after others: filch_group_spawn_after().
 *
 * One thread spawns them, so it needs no lock to look up a new task's predecessors (address_table.h). It adds an edge
 * to each that has not ended. A task that ends follows its edges, and counts down each successor's blockers. A task
 * with none left is ready, and is an ordinary task of the group from then on. Until then it is in no deque and holds no
 * thread. Edges point only from earlier tasks to later ones, so while any task is unfinished, some task is queued or
 * running, and the group's wait needs to know nothing of them.
 *
 * A task that has ended goes on the finished list. When the window is full (task_window.h), the spawner takes that
 * list, removes its tasks from the table and reuses their memory. While the list is empty, the spawner helps, and
 * reuses at once the tasks that it runs. */
#ifndef FILCH_GROUPS_DEPENDENCIES_H
#define FILCH_GROUPS_DEPENDENCIES_H

typedef struct filch_dependencies filch_dependencies;

/* Every task must have ended. */
void filch_dependencies_destroy(filch_dependencies *all);

#endif
