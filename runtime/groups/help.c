/* How threads find a group's tasks. */
#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/groups/state.h"
#include "runtime/platform/clock.h"

/* A steal costs its victim cache misses, and the queueing of tasks that it could have run inline. If the tasks
 * were shorter than that, the thief backs off for a multiple of the loss, so that it stays a small share. */
enum { NS_PER_STEAL = 500, NS_PER_STOLEN_TASK = 80, BACKOFF_FACTOR = 8, NS_BETWEEN_LOOKS = 500 };

/* Pairs with a participant's arrival: a helper sees the new deque, or its owner sees that the request is down. */
static filch_group_participant *newest_participant(const filch_group_state *group) {
  return atomic_load_explicit(&group->participants, memory_order_seq_cst);
}

filch_group_deque *filch_group_participant_deque(filch_group_state *group) {
  filch_group_participant *newest = newest_participant(group);
  for (filch_group_participant *participant = newest; participant != NULL; participant = participant->next) {
    if (participant->thread == filch_group_thread_key()) return &participant->deque;
  }
  filch_group_participant *const participant = aligned_alloc(alignof(filch_group_participant), sizeof *participant);
  if (participant == NULL) return &group->deque;
  participant->thread = filch_group_thread_key();
  filch_group_deque_init(&participant->deque, NULL, 0);
  FILCH_RACE_POINT("group: participant arriving");
  do { /* Pairs with newest_participant. */
    participant->next = newest;
  } while (!atomic_compare_exchange_weak_explicit(&group->participants, &newest, participant, memory_order_seq_cst,
                                                  memory_order_relaxed));
  return &participant->deque;
}

/* The lock is what pairs a look with a spawner's posting. */
static bool has_tasks_under_lock(filch_group_deque *deque) {
  filch_spinlock_acquire(&deque->lock);
  const bool has_tasks = filch_group_deque_count(deque) > 0;
  filch_spinlock_release(&deque->lock);
  return has_tasks;
}

/* The longest deque, so that steals are few. Null if all are empty. */
static filch_group_deque *choose_victim(filch_group_state *group) {
  filch_group_participant *const participants = newest_participant(group);
  filch_group_deque *longest = &group->deque;
  size_t most = filch_group_deque_count(longest);
  for (filch_group_participant *participant = participants; participant != NULL && most < FILCH_GROUP_DEQUE_FULL / 2;
       participant = participant->next) {
    const size_t count = filch_group_deque_count(&participant->deque);
    if (count <= most) continue;
    most = count;
    longest = &participant->deque;
  }
  if (most > 0) return longest;
  FILCH_RACE_POINT("group: deques seem empty");
  for (filch_group_participant *participant = participants; participant != NULL; participant = participant->next) {
    if (has_tasks_under_lock(&participant->deque)) return &participant->deque;
  }
  return has_tasks_under_lock(&group->deque) ? &group->deque : NULL;
}

/* Not once the victim has run dry, since the group may have finished. */
static void back_off(const filch_group_deque *victim, int64_t break_even_ns) {
  int64_t now_ns = filch_clock_ns();
  const int64_t end_ns = now_ns + BACKOFF_FACTOR * (break_even_ns - now_ns);
  while (now_ns < end_ns && filch_group_deque_count(victim) > 0) {
    for (const int64_t look_ns = now_ns + NS_BETWEEN_LOOKS; now_ns < look_ns; now_ns = filch_clock_ns()) {
      filch_cpu_relax();
    }
  }
}

/* Whatever it takes, it posts the request before it runs it: there may be more, and the task may block. */
static void work_from(filch_group_state *group, filch_group_deque *own, filch_group_deque *victim) {
  const size_t stolen = victim != own ? filch_group_deque_steal(own, victim) : 0;
  FILCH_RACE_POINT("group: stolen");
  if (stolen > 0) {
    filch_help_request_post(&group->request);
    const int64_t start_ns = filch_clock_ns();
    filch_group_drain(group, own, 0);
    back_off(victim, start_ns + NS_PER_STEAL + (int64_t)stolen * NS_PER_STOLEN_TASK);
    return;
  }
  filch_taken_task taken;
  if (!filch_group_deque_pop(victim, &taken)) return;
  filch_help_request_post(&group->request);
  filch_group_run(group, &taken);
  filch_group_drain(group, own, 0);
}

void filch_group_help(filch_help_request *request) {
  filch_group_state *const group = (filch_group_state *)request;
  const filch_group_locals outer = filch_self.group;
  for (filch_group_deque *victim = choose_victim(group); victim != NULL; victim = choose_victim(group)) {
    filch_self.group = (filch_group_locals){.group = group, .deque = filch_group_own_deque(group)};
    work_from(group, filch_self.group.deque, victim);
  }
  filch_self.group = outer;
  FILCH_RACE_POINT("group: helper leaving");
}

void filch_group_join(filch_group_state *group) {
  /* The creator's own tasks come first, which spares taking the request down and posting it again. Only the join sees a
   * group that has finished, so no deque goes before it. */
  if (group->creator == filch_group_thread_key()) {
    const filch_group_locals outer = filch_self.group;
    filch_self.group = (filch_group_locals){.group = group, .deque = &group->deque};
    filch_group_drain(group, &group->deque, 0);
    filch_self.group = outer;
  }
  filch_help_request_join(&group->request);
  FILCH_TSAN_ACQUIRE(group);

  for (filch_group_participant *participant = newest_participant(group); participant != NULL;) {
    filch_group_participant *const next = participant->next;
    filch_group_deque_destroy(&participant->deque);
    FILCH_TSAN_HIDE(); /* A participant that found no task has released nothing. */
    free(participant);
    FILCH_TSAN_SHOW();
    participant = next;
  }
  filch_group_deque_destroy(&group->deque);
}
