#include "runtime/groups/dependencies.h"

#include <stdlib.h>
#include <string.h>

#include "deque/race_point.h"
#include "runtime/groups/access_history.h"
#include "runtime/groups/address_table.h"
#include "runtime/groups/enclosing.h"
#include "runtime/groups/task_window.h"
#include "runtime/observe/check_report.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/futex.h"
#include "runtime/scheduler/sleep.h"

/* More than a task can have predecessors. */
#define STILL_SPAWNING (SIZE_MAX / 2)

/* How the spawner waits for a task to finish. */
enum { NOT_WAITING, AS_JOINER, ON_FUTEX };

struct filch_dependencies {
  /* Every task that ends writes this cache line. */
  alignas(FILCH_CACHE_LINE) _Atomic(filch_dependent_task *) finished;
  _Atomic uint32_t spawner_wait; /* Whoever finishes a task resets it. It is also a futex word. */

  /* The spawner's. */
  alignas(FILCH_CACHE_LINE) filch_address_table addresses;
  filch_task_window window;
  bool is_spawner_helping;

  alignas(FILCH_CACHE_LINE) filch_access_history history;
};

/* Its address stands in place of the successors of a task that has ended. */
static filch_edge has_ended;

/* ---- Running a task ---- */

typedef struct ready_task {
  filch_group_state *group;
  filch_dependent_task *task;
} ready_task;

static void *args_of(filch_dependent_task *task) { return task->has_args ? task->args : NULL; }

__attribute__((noinline)) static void call_for_tools(filch_group_state *group, filch_dependent_task *task) {
  filch_access_history *const history = &group->dependencies->history;
  FILCH_TSAN_ACQUIRE(task);
  if (FILCH_TSAN_IS_WATCHING) filch_access_history_acquire(history, task);
  if (task->is_profiled && atomic_load_explicit(&group->outcome, memory_order_relaxed) == 0) {
    const bool was_working = filch_pause_work();
    const filch_site_key site = {.kind = FILCH_SITE_GROUP, .function = (uintptr_t)task->call.task};
    filch_frame frame;
    filch_frame_begin(&frame, filch_access_history_start_of(history, task));
    filch_group_call(group, &task->call, args_of(task));
    const filch_branch branch = filch_frame_end(&frame, site);
    filch_join_point_add(&group->join_point, branch);
    filch_access_history_note_end(history, task, branch.end);
    filch_resume_work(was_working);
  } else {
    filch_group_call(group, &task->call, args_of(task));
  }
  if (FILCH_TSAN_IS_WATCHING) filch_access_history_release(history, task);
  FILCH_TSAN_RELEASE(group);
}

/* Returns the list with the successors that became ready in front, oldest first. */
static filch_dependent_task *release_successors(filch_dependent_task *task, filch_dependent_task *ready) {
  /* Pairs with add_edge(): acquires the edges, and releases the task's results to a spawner that comes too late. */
  const filch_edge *next = atomic_exchange_explicit(&task->successors, &has_ended, memory_order_acq_rel);
  FILCH_RACE_POINT("dependencies: ended");
  while (next != NULL) {
    filch_dependent_task *const successor = next->successor;
    next = next->next; /* The edge may be reused as soon as the successor can run. */
    /* Passes each predecessor's results on to whoever counts the last blocker. */
    if (atomic_fetch_sub_explicit(&successor->blockers, 1, memory_order_acq_rel) > 1) continue;
    successor->next = ready;
    ready = successor;
  }
  return ready;
}

/* The last touch of the task. */
static void hand_back(filch_group_state *group, filch_dependent_task *task) {
  filch_dependencies *const all = group->dependencies;
  filch_dependent_task *newest = NULL;
  /* Pairs with reclaim(), and with await_finished(): the spawner sees the task, or this sees that it waits. */
  do {
    task->next = newest;
  } while (!atomic_compare_exchange_weak_explicit(&all->finished, &newest, task, memory_order_seq_cst,
                                                  memory_order_relaxed));
  if (atomic_load_explicit(&all->spawner_wait, memory_order_seq_cst) == 0) return;
  const uint32_t way = atomic_exchange_explicit(&all->spawner_wait, 0, memory_order_seq_cst);
  if (way == AS_JOINER) filch_joiner_wake(group->request.home, &group->request);
  if (way == ON_FUTEX) filch_futex_wake(&all->spawner_wait, 1);
}

static int run_ready(void *args);

/* A skipped task must release its successors too, so that their clean-ups are called. */
static void skip_ready(void *args) { (void)run_ready(args); }

/* False if there is no memory. */
static bool enqueue(filch_group_state *group, filch_participant *own, filch_dependent_task *task) {
  const ready_task ready = {group, task};
  return filch_group_deque_push(&own->deque, run_ready, skip_ready, task->call.context, &ready, sizeof ready);
}

/* Queues the tasks so that the owner pops them in the list's order. Returns those for which there was no memory. */
static filch_dependent_task *enqueue_all(filch_group_state *group, filch_participant *owner,
                                         filch_dependent_task *list) {
  filch_dependent_task *reversed = NULL;
  while (list != NULL) {
    filch_dependent_task *const task = list;
    list = task->next;
    task->next = reversed;
    reversed = task;
  }
  while (reversed != NULL) {
    filch_dependent_task *const next = reversed->next;
    if (!enqueue(group, owner, reversed)) break;
    reversed = next;
  }
  filch_group_announce_tasks(group, owner);
  return reversed;
}

/* Only the spawner may call it. */
static void recycle(filch_dependencies *all, filch_dependent_task *task) {
  for (size_t i = 0; i < task->access_count; i++) filch_access_unlink(&task->accesses[i]);
  filch_task_window_give_back(&all->window, task);
}

/* Runs the list's first task, and then goes on with the oldest successor that became ready, whose data is probably in
 * this thread's cache. So a chain is a loop here, which neither nests nor wakes other threads. The other successors are
 * queued. Stops after `most` tasks, leaves in the list those that are still ready, and returns how many it ran. */
static size_t follow_chain(filch_group_state *group, filch_dependent_task **list, size_t most, bool is_spawner) {
  filch_dependent_task *ready = *list;
  size_t count = 0;
  for (; ready != NULL && count < most; count++) {
    filch_dependent_task *const task = ready;
    if (task->is_profiled || FILCH_TSAN_IS_WATCHING) {
      call_for_tools(group, task);
    } else {
      filch_group_call(group, &task->call, args_of(task));
    }
    ready = release_successors(task, task->next);
    if (ready != NULL && ready->next != NULL)
      ready->next = enqueue_all(group, filch_group_own_participant(group), ready->next);
    if (is_spawner) {
      recycle(group->dependencies, task);
    } else {
      hand_back(group, task);
    }
  }
  *list = ready;
  return count;
}

/* Tiny tasks cost their spawner more in cache misses than it would take to run them. So a thief that finds them tiny
 * returns the chain to the spawner's deque, and backs off. */
static void follow_as_thief(filch_group_state *group, filch_dependent_task *ready) {
  for (int64_t start_ns = filch_clock_ns(); ready != NULL;) {
    const size_t count = follow_chain(group, &ready, FILCH_DEPENDENT_TASKS_PER_LOOK, false);
    const int64_t now_ns = filch_clock_ns();
    const int64_t loss_ns = (int64_t)count * FILCH_WORTHWHILE_DEPENDENT_NS - (now_ns - start_ns);
    start_ns = now_ns;
    if (loss_ns <= 0) continue;
    filch_group_back_off(&group->creator, loss_ns, now_ns);
    ready = enqueue_all(group, &group->creator, ready);
  }
}

/* A spawner that is helping runs only its share, and then goes back to its spawns. */
static void follow_as_creator(filch_group_state *group, filch_dependent_task *ready) {
  filch_dependencies *const all = group->dependencies;
  const bool is_spawner = all->is_spawner_helping;
  const size_t most = is_spawner ? filch_task_window_spawners_share(&all->window) : SIZE_MAX;
  while (ready != NULL) {
    (void)follow_chain(group, &ready, most, is_spawner);
    if (ready != NULL) ready = enqueue_all(group, &group->creator, ready);
  }
}

static int run_ready(void *args) {
  const ready_task *const self = args;
  self->task->next = NULL;
  (self->group->creator_thread == filch_group_thread_key() ? follow_as_creator : follow_as_thief)(self->group,
                                                                                                  self->task);
  return 0;
}

/* ---- Making room ---- */

/* False if the finished list is empty. */
static bool reclaim(filch_dependencies *all) {
  if (atomic_load_explicit(&all->finished, memory_order_relaxed) == NULL) return false;
  /* Pairs with hand_back(). */
  filch_dependent_task *next = atomic_exchange_explicit(&all->finished, NULL, memory_order_acquire);
  while (next != NULL) {
    filch_dependent_task *const task = next;
    next = task->next;
    /* Another core has these cache lines. Writing them here overlaps the misses, which the next spawn's locked
     * instructions would otherwise wait for one by one. */
    for (size_t i = 0; i < task->access_count; i++) task->accesses[i].writes = false;
    if (task->has_args && !task->is_allocated) task->args[0] = 0;
    recycle(all, task);
  }
  return true;
}

/* A task that was reclaimed already may reset the flag late. That ends the wait too, so that the flag is set again. */
static bool should_stop_waiting(const void *condition) {
  const filch_group_state *const group = condition;
  return atomic_load_explicit(&group->dependencies->finished, memory_order_seq_cst) != NULL ||
         atomic_load_explicit(&group->dependencies->spawner_wait, memory_order_seq_cst) == NOT_WAITING ||
         filch_help_request_is_posted(&group->request);
}

/* Nothing is queued, so other threads are running tasks. As in the group's wait, only the request's home can help them
 * with their own spawns. */
static void await_finished(filch_group_state *group) {
  filch_help_request *const request = &group->request;
  _Atomic uint32_t *const way = &group->dependencies->spawner_wait;
  const bool is_home = request->home != NULL && request->home == filch_attached_member();
  atomic_store_explicit(way, is_home ? AS_JOINER : ON_FUTEX, memory_order_seq_cst); /* Pairs with hand_back(). */
  FILCH_RACE_POINT("dependencies: spawner waiting");
  if (is_home) {
    (void)filch_work_until(request->home, &(filch_wait){.is_over = should_stop_waiting,
                                                        .condition = group,
                                                        .subject = request,
                                                        .subject_depth = filch_scope_depth(request->scope)});
  } else if (!should_stop_waiting(group)) {
    (void)filch_futex_wait(way, ON_FUTEX, FILCH_NEVER_NS);
  }
  atomic_store_explicit(way, NOT_WAITING, memory_order_relaxed);
}

/* Returns once it has reclaimed a task. The window must not be empty. */
static void reclaim_some(filch_group_state *group) {
  filch_dependencies *const all = group->dependencies;
  const size_t tasks = all->window.tasks;
  while (all->window.tasks == tasks && !reclaim(all)) {
    all->is_spawner_helping = true;
    const bool has_helped = filch_group_help_once(group);
    all->is_spawner_helping = false;
    if (!has_helped) await_finished(group);
  }
}

/* ---- Spawning ---- */

/* Returns how many edges it added: none if the access's task has ended, or is the successor itself. */
static size_t add_edge(const filch_task_access *from, filch_edge *edge, filch_dependent_task *successor) {
  filch_dependent_task *const predecessor = from->from_writer.successor;
  if (predecessor == successor) return 0;
  edge->successor = successor;
  /* These pair with release_successors(). */
  edge->next = atomic_load_explicit(&predecessor->successors, memory_order_acquire);
  FILCH_RACE_POINT("dependencies: adding an edge");
  filch_edge *expected = edge->next;
  /* No other thread adds edges, so a failure means that the predecessor has ended. */
  return expected != &has_ended && atomic_compare_exchange_strong_explicit(&predecessor->successors, &expected, edge,
                                                                           memory_order_acq_rel, memory_order_acquire);
}

/* Returns how many edges it added. */
static size_t add_access(filch_address_table *addresses, filch_dependent_task *task, filch_task_access *access) {
  filch_address_entry *const entry = filch_address_table_find_or_add(addresses, access->address);
  /* A write that follows readers needs no edge from the last writer, since they have one. */
  const bool follows_writer = entry->writer != NULL && !(access->writes && entry->readers != NULL);
  size_t edges = follows_writer ? add_edge(entry->writer, &access->from_writer, task) : 0;
  if (access->writes) {
    for (filch_task_access *reader = entry->readers; reader != NULL; reader = reader->next) {
      edges += add_edge(reader, &reader->to_writer, task);
      reader->link = NULL;
    }
    if (entry->writer != NULL) entry->writer->link = NULL;
    entry->readers = entry->writer = NULL;
  }
  filch_access_link(access->writes ? &entry->writer : &entry->readers, access);
  return edges;
}

/* Returns whether the task is ready. If not, its last predecessor to end will run or queue it. */
static bool add_to_graph(filch_address_table *addresses, filch_dependent_task *task, const filch_access *accesses) {
  atomic_init(&task->successors, NULL);
  atomic_init(&task->blockers, STILL_SPAWNING);
  size_t edges = 0;
  for (size_t i = 0; i < task->access_count; i++) {
    filch_task_access *const access = &task->accesses[i];
    access->from_writer.successor = task;
    access->address = accesses[i].address;
    access->writes = accesses[i].mode != FILCH_READS; /* An unknown mode too, so that its clean-up waits. */
    edges += add_access(addresses, task, access);
  }
  const size_t excess = STILL_SPAWNING - edges;
  /* Pairs with release_successors(). */
  return edges == 0 || atomic_fetch_sub_explicit(&task->blockers, excess, memory_order_acq_rel) == excess;
}

static filch_dependencies *create(const filch_group_state *group) {
  filch_dependencies *const all = aligned_alloc(alignof(filch_dependencies), sizeof *all);
  if (all == NULL) return NULL;
  memset(all, 0, sizeof *all);
  const filch_member *const home = group->request.home;
  filch_task_window_init(&all->window, home != NULL ? home->runtime->placement.parallelism : 1);
  return all;
}

void filch_dependencies_destroy(filch_dependencies *all) {
  (void)reclaim(all);
  filch_task_window_destroy(&all->window);
  filch_access_history_destroy(&all->history);
  free(all->addresses.entries);
  free(all);
}

/* Null if there is no memory, and then every earlier dependent task has ended. */
static filch_dependent_task *allocate_task(filch_group_state *group, size_t size, size_t count) {
  if (group->dependencies == NULL && (group->dependencies = create(group)) == NULL) return NULL;
  filch_dependencies *const all = group->dependencies;
  for (;; reclaim_some(group)) {
    if (filch_task_window_is_full(&all->window)) continue;
    filch_dependent_task *const task =
        filch_address_table_reserve(&all->addresses, count) ? filch_task_window_take(&all->window, size, count) : NULL;
    if (task != NULL || all->window.tasks == 0) return task;
  }
}

static filch_status check_input(filch_group_task task, const filch_access *accesses, size_t count) {
  if (task == NULL || (accesses == NULL && count > 0)) return FILCH_NULL_ARGUMENT;
  for (size_t i = 0; i < count; i++) {
    if (accesses[i].mode != FILCH_READS && accesses[i].mode != FILCH_WRITES) return FILCH_BAD_ACCESS;
  }
  return FILCH_OK;
}

static void spawn_after(filch_group_state *group, filch_call call, const void *args, size_t size,
                        const filch_access *accesses, size_t count, bool is_profiled) {
  filch_dependent_task *const task = allocate_task(group, size, count);
  if (task == NULL) {
    FILCH_TSAN_ACQUIRE(group);
    filch_group_run_now(group, call.task, call.cleanup, args, size);
    return;
  }
  task->call = call;
  task->has_args = size > 0;
  task->is_profiled = is_profiled;
  if (is_profiled) task->spawned_at = filch_strand_fork();
  (void)(size <= FILCH_SMALL_ARGS ? filch_copy_small_args(task->args, args, size) : memcpy(task->args, args, size));
  FILCH_TSAN_RELEASE(task);
  if (!add_to_graph(&group->dependencies->addresses, task, accesses)) return;
  if (enqueue(group, &group->creator, task)) {
    filch_group_announce_tasks(group, &group->creator);
  } else {
    (void)run_ready(&(ready_task){group, task});
  }
}

void filch_group_spawn_after_with_cleanup(filch_group *group, filch_group_task task, filch_group_cleanup cleanup,
                                          const void *args, size_t size, const filch_access *accesses, size_t count) {
  filch_group_state *const state = filch_group_state_of(group);
  const bool lacks_args = args == NULL && size > 0;
  const filch_status status = lacks_args ? FILCH_NULL_ARGUMENT : check_input(task, accesses, count);
  if (status != FILCH_OK) filch_group_set_outcome(state, status, 0);
  if (lacks_args) return;
  const bool was_working = filch_pause_work();
  spawn_after(state, (filch_call){task, cleanup, filch_self.context}, args, size, accesses,
              accesses != NULL ? count : 0, was_working);
  filch_resume_work(was_working);
}

void filch_group_spawn_after(filch_group *group, filch_group_task task, const void *args, size_t size,
                             const filch_access *accesses, size_t count) {
  filch_group_spawn_after_with_cleanup(group, task, NULL, args, size, accesses, count);
}

#ifdef FILCH_CHECKED
void *filch_detail_check_spawn_after(const char *site, void *group) {
  const filch_group_state *const state = filch_group_state_of(group);
  for (const filch_group_state *around = filch_enclosing_group(); around != NULL; around = around->outer) {
    if (around == state) FILCH_STOP("dependent spawn from one of the group's own tasks: %s", site);
  }
  if (state->creator_thread != filch_group_thread_key())
    FILCH_STOP("dependent spawn from a thread that did not initialise the group: %s", site);
  return group;
}
#endif
