#include "perf/simulator/machine/sleep.h"

#include "perf/simulator/machine/cores.h"
#include "perf/simulator/machine/random.h"
#include "perf/simulator/machine/report.h"
#include "perf/simulator/machine/stalls.h"

enum { BUCKETS = 509 };

/* Each list is in the order of falling asleep. */
static sim_thread *sleepers[BUCKETS];

static sim_thread **bucket_of(const volatile void *key) { return &sleepers[(uintptr_t)key % BUCKETS]; }

/* The link that holds this thread; or, given null, the end of the list. */
static sim_thread **link_to(const sim_thread *thread, const volatile void *key) {
  sim_thread **link = bucket_of(key);
  while (*link != thread) link = &(*link)->next_sleeper;
  return link;
}

static void unlink_sleeper(sim_thread **link) {
  (*link)->awaited_key = NULL;
  *link = (*link)->next_sleeper;
}

void sim_enter_kernel(sim_time cost, sim_site site) {
  sim_spend(SIM_IN_KERNEL, cost, site);
  sim_maybe_stall(true, site);
  sim_catch_up();
}

bool sim_sleep_until(const volatile void *key, sim_time time, sim_site site) {
  sim_thread *const self = sim_self;
  self->awaited_key = key;
  self->next_sleeper = NULL;
  self->asleep_since = self->now;
  self->sleeps++;
  *link_to(NULL, key) = self;
  sim_core_release();
  sim_report_sleep_begins(site);
  sim_timeline_wait_until(time);
  sim_report_sleep_ends();
  const bool was_woken = self->awaited_key == NULL;
  if (!was_woken) unlink_sleeper(link_to(self, key));
  sim_core_acquire_after_sleep();
  return was_woken;
}

bool sim_sleep_with_deadline(const volatile void *key, sim_time deadline, sim_site site) {
  if (deadline <= sim_self->now) return false;
  return sim_sleep_until(key, deadline < SIM_NEVER ? deadline + sim_random_around(DELAY_TIMER) : SIM_NEVER, site);
}

void sim_wake_sleepers(const volatile void *key, int32_t most) {
  for (sim_thread **link = bucket_of(key); *link != NULL && most > 0;) {
    const sim_thread *const sleeper = *link;
    if (sleeper->awaited_key != key) {
      link = &(*link)->next_sleeper;
      continue;
    }
    unlink_sleeper(link);
    const bool is_light = sim_self->now - sleeper->asleep_since < LIGHT_SLEEP;
    sim_timeline_schedule(sleeper, sim_self->now + sim_random_around(is_light ? DELAY_LIGHT_WAKE : DELAY_DEEP_WAKE));
    sim_self->now += COST_WAKE;
    most--;
  }
}

void sim_wake(const volatile void *key, int32_t most, sim_site site) {
  sim_enter_kernel(COST_SYSTEM_CALL, site);
  const sim_time start = sim_self->now;
  sim_wake_sleepers(key, most);
  if (sim_self->now > start) sim_note(SIM_IN_KERNEL, sim_self->now - start, site);
}
