/* How threads find a group's tasks. */
#include <stdlib.h>

#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/groups/state.h"
#include "runtime/platform/clock.h"

/* A steal costs its victim cache misses, and the queueing of tasks that it could have run on the spot. If the tasks
 * were shorter than that, the thief holds back for a multiple of the loss, so that it stays a small share. */
enum { NS_PER_STEAL = 500, NS_PER_STOLEN_TASK = 80, HOLDING_FACTOR = 8, NS_BETWEEN_LOOKS = 500 };

_Thread_local filch_group_thread filch_group_self __attribute__((tls_model("initial-exec")));

/* Pairs with a guest's arrival: a helper sees the new lane, or its owner sees that the request is down. */
static filch_guest *newest_guest(const filch_group_state *group) {
  return atomic_load_explicit(&group->guests, memory_order_seq_cst);
}

filch_lane *filch_group_guest_lane(filch_group_state *group) {
  filch_guest *newest = newest_guest(group);
  for (filch_guest *guest = newest; guest != NULL; guest = guest->next) {
    if (guest->thread == &filch_group_self) return &guest->lane;
  }
  filch_guest *const guest = aligned_alloc(alignof(filch_guest), sizeof *guest);
  if (guest == NULL) return &group->lane;
  guest->thread = &filch_group_self;
  filch_lane_init(&guest->lane, NULL, 0);
  FILCH_RACE_POINT("group: guest arriving");
  do { /* Pairs with newest_guest. */
    guest->next = newest;
  } while (!atomic_compare_exchange_weak_explicit(&group->guests, &newest, guest, memory_order_seq_cst,
                                                  memory_order_relaxed));
  return &guest->lane;
}

/* The lock is what pairs a look with a spawner's posting. */
static bool has_tasks_for_sure(filch_lane *lane) {
  filch_spinlock_acquire(&lane->lock);
  const bool has_tasks = filch_lane_count(lane) > 0;
  filch_spinlock_release(&lane->lock);
  return has_tasks;
}

/* The longest lane, so that steals are few. Null if all are empty. */
static filch_lane *choose_victim(filch_group_state *group) {
  filch_guest *const guests = newest_guest(group);
  filch_lane *longest = &group->lane;
  size_t most = filch_lane_count(longest);
  for (filch_guest *guest = guests; guest != NULL && most < FILCH_LANE_FULL / 2; guest = guest->next) {
    const size_t count = filch_lane_count(&guest->lane);
    if (count <= most) continue;
    most = count;
    longest = &guest->lane;
  }
  if (most > 0) return longest;
  FILCH_RACE_POINT("group: lanes seem empty");
  for (filch_guest *guest = guests; guest != NULL; guest = guest->next) {
    if (has_tasks_for_sure(&guest->lane)) return &guest->lane;
  }
  return has_tasks_for_sure(&group->lane) ? &group->lane : NULL;
}

/* Not once the victim has run dry, since the group may have finished. */
static void hold_back(const filch_lane *victim, int64_t break_even_ns) {
  int64_t now_ns = filch_clock_ns();
  const int64_t end_ns = now_ns + HOLDING_FACTOR * (break_even_ns - now_ns);
  while (now_ns < end_ns && filch_lane_count(victim) > 0) {
    for (const int64_t look_ns = now_ns + NS_BETWEEN_LOOKS; now_ns < look_ns; now_ns = filch_clock_ns()) {
      filch_cpu_relax();
    }
  }
}

/* Whatever it takes, it posts the request before it runs it: there may be more, and the task may block. */
static void work_from(filch_group_state *group, filch_lane *own, filch_lane *victim) {
  const size_t stolen = victim != own ? filch_lane_steal(own, victim) : 0;
  FILCH_RACE_POINT("group: stolen");
  if (stolen > 0) {
    filch_help_request_post(&group->request);
    const int64_t start_ns = filch_clock_ns();
    filch_group_drain(group, own, 0);
    hold_back(victim, start_ns + NS_PER_STEAL + (int64_t)stolen * NS_PER_STOLEN_TASK);
    return;
  }
  filch_held_task held;
  if (!filch_lane_pop(victim, &held)) return;
  filch_help_request_post(&group->request);
  filch_group_run(group, &held);
  filch_group_drain(group, own, 0);
}

void filch_group_help(filch_help_request *request) {
  filch_group_state *const group = (filch_group_state *)request;
  const filch_group_thread outer = filch_group_self;
  for (filch_lane *victim = choose_victim(group); victim != NULL; victim = choose_victim(group)) {
    filch_group_self = (filch_group_thread){.group = group, .lane = filch_group_own_lane(group)};
    work_from(group, filch_group_self.lane, victim);
  }
  filch_group_self = outer;
  FILCH_RACE_POINT("group: helper leaving");
}

void filch_group_join(filch_group_state *group) {
  /* The maker's own tasks come first, which spares taking the request down and posting it again. Only the join sees a
   * group that has finished, so no lane goes before it. */
  if (group->maker == &filch_group_self) {
    const filch_group_thread outer = filch_group_self;
    filch_group_self = (filch_group_thread){.group = group, .lane = &group->lane};
    filch_group_drain(group, &group->lane, 0);
    filch_group_self = outer;
  }
  filch_help_request_join(&group->request);
  FILCH_TSAN_ACQUIRE(group);

  for (filch_guest *guest = newest_guest(group); guest != NULL;) {
    filch_guest *const next = guest->next;
    filch_lane_destroy(&guest->lane);
    FILCH_TSAN_HIDE(); /* A guest that found no task has released nothing. */
    free(guest);
    FILCH_TSAN_SHOW();
    guest = next;
  }
  filch_lane_destroy(&group->lane);
}
