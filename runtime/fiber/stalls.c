#include "runtime/fiber/stalls.h"

#include <stdlib.h>

#include "deque/race_point.h"
#include "runtime/fiber/carrier.h"
#include "runtime/pool/place_waits.h"

enum {
  FIRST_SAMPLE_NS = 1000000, /* Most waits are shorter, and then need no system call. */
  QUIET_CPU_DIVISOR = 8, /* That part of a CPU is enough for a few jobs that wake every millisecond to test a flag. */
  LOOKS_TO_CONFIRM = 3,  /* At one look, a busy thread may be asleep on a lock, such as the set's. */
  PLACES_PER_POLL = 8,   /* Larger pools look less often, or their helpers would keep the set's lock busy. */
  LOOKS_PER_DELAY = 32   /* Looks grow rarer, but notice a stall within this part of the delay. */
};

/* Without the threads of helpers, whose looks would count as work. Their places are blocked, whatever they run. */
static int64_t sum_over_pool(const filch_fiber_set *set, filch_thread_measure measure) {
  int64_t sum = filch_places_sum(set->pool, measure);
  for (filch_link *link = set->all_carriers.first; link != NULL; link = link->next) {
    const filch_carrier *const carrier = FILCH_ELEMENT_OF(link, filch_carrier);
    if (carrier->has_thread && filch_carrier_holder(carrier) == NULL) sum += measure(carrier->thread);
  }
  return sum;
}

static int64_t count_if_runnable(const filch_thread *thread) { return filch_thread_is_runnable(thread); }

/* The CPU time falls when a thread drops out of the sum, which is a sign of life too. */
static void sample_when_due(const filch_fiber_set *set, filch_stall_watch *watch, int64_t now_ns, int64_t period_ns) {
  if (now_ns < watch->next_sample_ns) return;
  const int64_t earlier_cpu_ns = watch->cpu_ns;
  watch->cpu_ns = sum_over_pool(set, filch_thread_cpu_ns);
  watch->next_sample_ns = now_ns + period_ns;
  watch->was_quiet = watch->sample_count++ > 0 && llabs(watch->cpu_ns - earlier_cpu_ns) < period_ns / QUIET_CPU_DIVISOR;
  FILCH_RACE_POINT("stall: sampled");
}

/* A thread that computes may get little of a crowded CPU, but is runnable. */
static bool confirms_sleep(const filch_fiber_set *set, filch_stall_watch *watch) {
  watch->was_quiet = watch->was_quiet && sum_over_pool(set, count_if_runnable) == 0;
  watch->asleep_count = watch->was_quiet ? watch->asleep_count + 1 : 0;
  return watch->asleep_count >= LOOKS_TO_CONFIRM;
}

static bool has_stalled_for_job(filch_fiber_set *set, filch_stall_watch *watch, int64_t now_ns) {
  if (set->has_job_stalled) {
    watch->was_quiet = true;
  } else {
    sample_when_due(set, watch, now_ns, FILCH_BLOCKED_JOB_NS);
  }
  if (!confirms_sleep(set, watch)) return false;
  set->has_job_stalled = true;
  return true;
}

static bool has_stalled_for_task(filch_fiber_set *set, filch_stall_watch *watch, int64_t now_ns) {
  if (set->has_task_stalled) return true;
  sample_when_due(set, watch, now_ns, FILCH_LAST_RESORT_NS);
  set->has_task_stalled = confirms_sleep(set, watch) || now_ns - watch->since_ns >= FILCH_POLLING_JOB_NS;
  return set->has_task_stalled;
}

bool filch_watch_for_stall(filch_fiber_set *set, filch_stall_watch *watch, uint64_t progress, bool is_task) {
  watch->is_saturated = set->saturation_jobs > 0 || filch_places_are_all_waiting(set->pool);
  if (watch->is_saturated) return true;
  const int64_t now_ns = filch_deadline_after(0);
  if (watch->since_ns == 0 || watch->progress != progress) {
    *watch = (filch_stall_watch){.progress = progress, .since_ns = now_ns, .next_sample_ns = now_ns + FIRST_SAMPLE_NS};
  }
  return is_task ? has_stalled_for_task(set, watch, now_ns) : has_stalled_for_job(set, watch, now_ns);
}

filch_deadline filch_stall_watch_next_look(const filch_fiber_set *set, const filch_stall_watch *watch) {
  const int64_t now_ns = filch_deadline_after(0);
  const int64_t poll_ns = FILCH_HELPER_POLL_NS * (int64_t)(1 + set->pool->runtime->workers_made / PLACES_PER_POLL);
  return now_ns + poll_ns + (watch->since_ns != 0 ? (now_ns - watch->since_ns) / LOOKS_PER_DELAY : 0);
}
