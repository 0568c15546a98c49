#include "runtime/fiber/stalls.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "runtime/fiber/carrier.h"

enum {
  SAMPLE_INTERVAL_NS = FILCH_LAST_RESORT_NS / 2,
  SLEEPERS_CPU_NS = SAMPLE_INTERVAL_NS / 8, /* Enough for a few jobs that wake every millisecond to test a flag. */
  LOOKS_PER_DELAY = 32                      /* Looks grow rarer, but notice a stall within this part of the delay. */
};

/* Without helpers, whose looks would count as work. */
static int64_t cpu_ns_of_pool(const filch_fiber_set *set) {
  int64_t total_ns = filch_places_cpu_ns(set->pool);
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    const filch_carrier *const carrier = FILCH_ELEMENT_OF(link, filch_carrier);
    if (carrier->has_thread && filch_carrier_holder(carrier) == NULL) total_ns += filch_thread_cpu_ns(carrier->thread);
  }
  return total_ns;
}

/* The total falls when a thread drops out of it, which is a sign of life too. */
static bool has_pool_slept(const filch_fiber_set *set, filch_stall_watch *watch, int64_t now_ns) {
  if (now_ns < watch->next_sample_ns) return false;
  const int64_t earlier_cpu_ns = watch->cpu_ns;
  watch->cpu_ns = cpu_ns_of_pool(set);
  watch->next_sample_ns = now_ns + SAMPLE_INTERVAL_NS;
  FILCH_RACE_POINT("stall: sampled");
  return watch->sample_count++ > 0 && llabs(watch->cpu_ns - earlier_cpu_ns) < SLEEPERS_CPU_NS;
}

void filch_watch_for_stall(filch_fiber_set *set, filch_stall_watch *watch, uint64_t ring_head) {
  if (set->has_stalled) return;
  const int64_t now_ns = filch_deadline_after(0);
  if (watch->since_ns == 0 || watch->ring_head != ring_head) {
    *watch = (filch_stall_watch){.ring_head = ring_head, .since_ns = now_ns};
    watch->next_sample_ns = now_ns + SAMPLE_INTERVAL_NS;
  }
  set->has_stalled = filch_places_are_all_waiting(set->pool) || has_pool_slept(set, watch, now_ns) ||
                     now_ns - watch->since_ns >= FILCH_POLLING_JOB_NS;
}

filch_deadline filch_stall_watch_next_look(const filch_stall_watch *watch) {
  const int64_t now_ns = filch_deadline_after(0);
  return now_ns + FILCH_HELPER_POLL_NS + (watch->since_ns != 0 ? (now_ns - watch->since_ns) / LOOKS_PER_DELAY : 0);
}
