#include <filch/counters.h>

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/lifecycle/sized.h"
#include "runtime/scheduler/members.h"

static uint64_t total(const filch_runtime *runtime, filch_event event) {
  uint64_t sum = 0;
  const uint32_t count = runtime != NULL ? filch_member_count(runtime) : 0;
  for (uint32_t number = 0; number < count; number++) {
    sum += atomic_load_explicit(&filch_member_at(runtime, number)->event_counts[event], memory_order_relaxed);
  }
  for (const filch_member *stand_in = runtime != NULL ? filch_newest_stand_in(runtime) : NULL; stand_in != NULL;
       stand_in = stand_in->stand_in.next_made) {
    sum += atomic_load_explicit(&stand_in->event_counts[event], memory_order_relaxed);
  }
  return sum;
}

void filch_counters_read_sized(const filch_runtime *runtime, filch_counters *counters, size_t size) {
  if (runtime == NULL) runtime = filch_current_runtime();
  const filch_counters totals = {.steals = total(runtime, FILCH_EVENT_STEAL),
                                 .failed_steals = total(runtime, FILCH_EVENT_FAILED_STEAL),
                                 .sleeps = total(runtime, FILCH_EVENT_SLEEP),
                                 .wakeups = total(runtime, FILCH_EVENT_WAKEUP),
                                 .heavy_fences = total(runtime, FILCH_EVENT_HEAVY_FENCE)};
  filch_copy_sized(counters, size, &totals, sizeof totals);
}
