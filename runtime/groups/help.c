/* How threads find and steal a group's tasks.
 *
 * A helper enters by taking the group's help request, and is then said to hold it. Nobody else may be coming, so it
 * must not leave tasks behind with the request down. As soon as it has stolen some, it posts the request again, and
 * from then on it may leave at any time. So helpers enter only as fast as there are tasks to steal, and the rest can
 * sleep.
 *
 * Every look at a deque costs its owner a cache miss, so thieves take turns. A thief may touch a deque only after it
 * has moved the participant's `next_steal_ns` from the past to the future. A turn ends by the clock, so a thief that
 * loses its CPU does not keep the turn. */
#include "deque/race_point.h"
#include "deque/tsan.h"
#include "runtime/groups/enclosing.h"
#include "runtime/platform/clock.h"

typedef struct helper {
  filch_group_state *group;
  filch_participant *own;
  bool holds_request;
  uint32_t random;
} helper;

/* ---- Choosing a victim ---- */

static uint32_t next_random(helper *self) {
  self->random = self->random * UINT32_C(1664525) + UINT32_C(1013904223);
  return self->random;
}

static int64_t next_steal_ns(const filch_participant *participant) {
  return atomic_load_explicit(&participant->next_steal_ns, memory_order_relaxed);
}

static bool takes_turn(filch_participant *victim, int64_t now_ns, int64_t turn_ns) {
  int64_t next_ns = next_steal_ns(victim);
  /* No delay is ever that long, so such a time came from a clock that differs from this thread's. */
  const bool is_too_distant = next_ns - now_ns > 2 * (int64_t)FILCH_GROUP_LONGEST_BACKOFF_NS;
  return (now_ns >= next_ns || is_too_distant) &&
         atomic_compare_exchange_strong_explicit(&victim->next_steal_ns, &next_ns, now_ns + turn_ns,
                                                 memory_order_relaxed, memory_order_relaxed);
}

static bool may_leave(const helper *self) {
  return !self->holds_request || filch_help_request_is_posted(&self->group->request);
}

/* Null when the helper should leave. The producer comes first: it stops producing if nobody empties its deque, and a
 * random choice among many deques would seldom find it. */
static filch_participant *find_victim(helper *self) {
  filch_group_state *const group = self->group;
  const int64_t time_to_fill_ns = (int64_t)group->full_count * FILCH_GROUP_PUSH_NS;
  const int64_t start_ns = filch_clock_ns();
  for (int64_t now_ns = start_ns;; now_ns = filch_clock_ns()) {
    /* Pairs with note_producer(). */
    filch_participant *const producer = atomic_load_explicit(&group->producer, memory_order_acquire);
    if (producer != NULL && takes_turn(producer, now_ns, time_to_fill_ns)) return producer;
    filch_participant *const listed = filch_participants_pick_listed(&group->participants, next_random(self));
    if (listed == NULL || listed == self->own) return listed;
    if (listed != producer && takes_turn(listed, now_ns, FILCH_GROUP_TURN_NS)) return listed;
    if (now_ns - start_ns >= FILCH_GROUP_SEARCH_NS && may_leave(self)) return NULL;
    filch_cpu_relax();
  }
}

/* Every spawn reads the same cache line, so this writes only a change. */
static void note_producer(filch_group_state *group, filch_participant *victim, bool is_producer) {
  const bool was_producer = atomic_load_explicit(&group->producer, memory_order_relaxed) == victim;
  /* Pairs with find_victim(), whose thread may not have seen the participant before. */
  if (is_producer != was_producer)
    atomic_store_explicit(&group->producer, is_producer ? victim : NULL, memory_order_release);
}

/* ---- Stealing ---- */

static void pass_request_on(helper *self) {
  if (self->holds_request) filch_help_request_post(&self->group->request);
  self->holds_request = false;
}

void filch_group_back_off(filch_participant *victim, int64_t loss_ns, int64_t now_ns) {
  const int64_t left_ns = next_steal_ns(victim) - now_ns; /* Other thieves' losses add up. */
  int64_t delay_ns = (left_ns > 0 ? left_ns : 0) + FILCH_GROUP_BACKOFF_FACTOR * loss_ns;
  if (delay_ns > FILCH_GROUP_LONGEST_BACKOFF_NS) delay_ns = FILCH_GROUP_LONGEST_BACKOFF_NS;
  atomic_store_explicit(&victim->next_steal_ns, now_ns + delay_ns, memory_order_relaxed);
}

/* A steal costs the victim the queueing of tasks that it could have run inline, with their cache misses. If the tasks
 * ran for less time than that, the next turn is put off by a multiple of the loss, which keeps losses a small share.
 * The thief has run `ran` tasks since `start_ns`: fewer than it stole, if other thieves took the rest. */
static void back_off_if_tiny(filch_participant *victim, size_t stolen, size_t ran, int64_t start_ns) {
  const int64_t now_ns = filch_clock_ns();
  const int64_t cost_ns = (int64_t)stolen * FILCH_GROUP_STOLEN_TASK_COST_NS;
  const int64_t work_ns = ran < stolen ? (now_ns - start_ns) / (int64_t)ran * (int64_t)stolen : now_ns - start_ns;
  if (work_ns < cost_ns) filch_group_back_off(victim, cost_ns - work_ns, now_ns);
}

/* Returns whether it got any tasks. */
static bool steal_and_run(helper *self, filch_participant *victim) {
  filch_group_state *const group = self->group;
  filch_participant *const own = self->own;
  const filch_group_steal steal = filch_group_deque_steal(&own->deque, &victim->deque);
  FILCH_RACE_POINT("group: stolen");
  note_producer(group, victim, steal.is_from_producer && steal.count > 0);
  if (steal.count == 0) return false;
  /* A producer is about to push again, and would only have to list itself anew. */
  if (!steal.is_from_producer) filch_participant_unlist_if_empty(victim);
  /* The first task may block, so the others must be stealable before it starts. */
  if (steal.count > 1) filch_group_announce_tasks(group, own);
  pass_request_on(self);
  const int64_t start_ns = filch_clock_ns();
  const size_t ran = filch_group_drain(group, &own->deque, 0);
  if (ran > 0) back_off_if_tiny(victim, steal.count, ran, start_ns);
  return true;
}

static void work_from(helper *self, filch_participant *victim) {
  filch_group_state *const group = self->group;
  if (victim == self->own || !steal_and_run(self, victim)) {
    /* Any tasks are this thread's own, or there was no memory for a batch of them. A pop needs no memory. */
    if (filch_group_deque_count(&victim->deque) > 0) {
      pass_request_on(self);
      filch_group_run_newest(group, &victim->deque);
      filch_group_drain(group, &self->own->deque, 0);
    }
    filch_participant_unlist_if_empty(victim);
  }
  filch_participant_unlist_if_empty(self->own);
}

/* ---- Entering and leaving ---- */

void filch_group_help(filch_help_request *request) {
  filch_group_state *const group = (filch_group_state *)request;
  /* A helper that comes too late needs no participant. */
  if (filch_participants_pick_listed(&group->participants, 0) == NULL) return;
  const filch_group_locals outer = filch_self.group;
  const uint64_t seed = (uintptr_t)filch_group_thread_key() * UINT64_C(0x9e3779b97f4a7c15);
  helper self = {.group = group,
                 .own = filch_group_own_participant(group),
                 .holds_request = true,
                 .random = (uint32_t)(seed >> 32)};
  filch_self.group = (filch_group_locals){.group = group, .participant = self.own};
  for (filch_participant *victim = find_victim(&self); victim != NULL; victim = find_victim(&self)) {
    work_from(&self, victim);
  }
  filch_self.group = outer;
  FILCH_RACE_POINT("group: helper leaving");
}

/* The creator has spawns to go back to, so it takes no batch that it would have to finish. */
bool filch_group_help_once(filch_group_state *group) {
  filch_participant *victim = &group->creator;
  while (filch_group_deque_count(&victim->deque) == 0) {
    filch_participant_unlist_if_empty(victim);
    victim = filch_participants_pick_listed(&group->participants, (uint32_t)filch_clock_ns() * UINT32_C(0x9e3779b9));
    if (victim != NULL) continue;
    if (!filch_help_request_withdraw(&group->request)) return false;
    /* A thread that listed its deque just before the withdrawal has not posted the request. */
    victim = filch_participants_pick_listed(&group->participants, 0);
    if (victim == NULL) return false;
    filch_help_request_post(&group->request);
  }
  const filch_enclosure enclosure = filch_group_enter(group);
  filch_group_run_newest(group, &victim->deque);
  filch_group_leave(enclosure);
  return true;
}

/* Most small groups never see a second thread. Such a group has ended once its creator's deque is empty and the request
 * is down with no helper inside, so the deque need not be unlisted, nor the others searched. */
static bool ends_alone(filch_group_state *group) {
  if (filch_participants_have_others(&group->participants) || !filch_help_request_is_posted(&group->request) ||
      !filch_help_request_withdraw(&group->request))
    return false;
  if (filch_help_request_is_finished(&group->request) && !filch_participants_have_others(&group->participants) &&
      filch_group_deque_count(&group->creator.deque) == 0)
    return true;
  filch_help_request_post(&group->request);
  return false;
}

void filch_group_join(filch_group_state *group) {
  const filch_enclosure enclosure = filch_group_enter(group);
  /* The creator runs its own tasks first, which needs no turn and leaves the request to other helpers. */
  const bool is_creator = group->creator_thread == filch_group_thread_key();
  if (is_creator && filch_group_deque_count(&group->creator.deque) > 0) {
    const filch_group_locals outer = filch_self.group;
    filch_self.group = (filch_group_locals){.group = group, .participant = &group->creator};
    filch_group_drain(group, &group->creator.deque, 0);
    filch_self.group = outer;
  }
  if (!is_creator || !ends_alone(group)) {
    filch_participant_unlist_if_empty(&group->creator);
    filch_help_request_join(&group->request);
  }
  filch_group_leave(enclosure);
  FILCH_TSAN_ACQUIRE(group);
}
