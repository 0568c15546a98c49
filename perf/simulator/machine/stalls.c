#include "perf/simulator/machine/stalls.h"

#include "perf/simulator/machine/random.h"
#include "perf/simulator/machine/thread.h"

/* Each seed has one of these as its longest stall. The first outlasts an idle worker's spin, its sleep and its wake-up.
 * The last leaves the threads awake, and racing for the same tasks. */
static const sim_time longest_stalls[] = {2 * SIM_MS, 2 * SIM_MS, 200 * SIM_US, 10 * SIM_US};

/* Reads are mostly those of spinning threads, where a stall shows little. */
enum { WRITE_ODDS = 60, READ_ODDS = 6000, SLOW_SITE_ODDS = 12, SLOW_SITE_FACTOR = 20 };

/* Each seed makes a few sites slow. Holding up one step of a protocol while the rest runs at full speed opens windows
 * that evenly spread stalls would not. */
void sim_stall_at_random(bool is_write, sim_site site) {
  const uint64_t draw = sim_random_below(is_write ? WRITE_ODDS : READ_ODDS);
  if (draw >= SLOW_SITE_FACTOR || (draw > 0 && sim_random_hash((uintptr_t)site) % SLOW_SITE_ODDS != 0)) return;
  const sim_time longest = longest_stalls[sim_random_hash(0) % (sizeof longest_stalls / sizeof *longest_stalls)];
  const uint64_t quarterings = sim_random_below(5);
  sim_self->now += (sim_time)sim_random_below((uint64_t)longest >> 2 * quarterings);
}
