#include "perf/simulator/machine/stalls.h"

#include "perf/simulator/machine/random.h"
#include "perf/simulator/machine/thread.h"

/* The longest stall outlasts a sleep and a wake-up. */
#define LONGEST_STALL (200 * SIM_US)

/* Reads are mostly those of spinning threads, where a stall shows little. */
enum { WRITE_ODDS = 60, READ_ODDS = 6000, SLOW_SITE_ODDS = 12, SLOW_SITE_FACTOR = 20 };

/* Each seed makes a few sites slow. Holding up one step of a protocol while the rest runs at full speed opens windows
 * that evenly spread stalls would not. */
void sim_stall_at_random(bool is_write, sim_site site) {
  const uint64_t draw = sim_random_below(is_write ? WRITE_ODDS : READ_ODDS);
  if (draw >= SLOW_SITE_FACTOR || (draw > 0 && sim_random_hash((uintptr_t)site) % SLOW_SITE_ODDS != 0)) return;
  const uint64_t longest = (uint64_t)LONGEST_STALL >> 2 * sim_random_below(4);
  sim_self->now += (sim_time)sim_random_below(longest);
}
