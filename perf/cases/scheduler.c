/* What the scheduler promises besides speed: to steal from a busy owner, to sleep, and to bear extremes. */
#include "perf/cases/case.h"

/* A new process makes each turn pay for the deque's growth. With ten times the spawns, a quadratic cost would make each
 * ten times dearer; the bound leaves room only for the records to outgrow the cache. */
#define FLOOD_CASE(case_name, order)                                                                                  \
  {                                                                                                                   \
    .name = (case_name), .title = "every spawn before the first sync, " order, .unit = "ns/spawn", .size = 1000000,   \
    .quick_size = 50000, .entries = {"serial", "serial*10", "filch/1", "filch/1*10", "filch/2*10", TASK_RUNTIMES(2)}, \
    .targets = {{"filch/1*10", WITHIN_TIMES, 3, {"filch/1"}}, {"filch/2*10", WITHIN_TIMES, 3, {"filch/2"}}},          \
    .fresh_process = true,                                                                                            \
  }

#define CROWDED_CASE(case_name, case_kernel, quick_depth)                                                              \
  {                                                                                                                    \
    .name = (case_name), .title = "16 workers against 2, on " case_kernel, .kernel = (case_kernel), .unit = "ns/node", \
    .size = WHOLE_INPUT, .quick_size = (quick_depth), .entries = {TASK_RUNTIMES(2), TASK_RUNTIMES(16)},                \
    .targets = {{"filch/16", WITHIN_TIMES, 1.1, {"filch/2"}}},                                                         \
  }

const bench_case scheduler_cases[] = {
    {
        .name = "busy-parent",
        .title = "a parent spawns eight tasks and then computes, with the workers asleep at first",
        .unit = "ms",
        .size = 400,
        .quick_size = 40,
        .entries = {"serial", TASK_RUNTIMES(2)},
        /* 400 ms is also the least possible, so 2% is allowed for the wake-up and the clock. */
        .targets = {{"filch/2", AT_MOST, 408}},
    },
    {
        .name = "idle",
        .title = "CPU time used while idle after work",
        .unit = "CPU ms",
        .size = 1000,
        .quick_size = 50,
        .entries = {LOOP_RUNTIMES(2)},
        .targets = {{"filch/2", AT_MOST, 3}},
    },
    {
        .name = "blocked-child",
        .title = "CPU time used while a joiner's stolen child sleeps",
        .unit = "CPU ms",
        .size = 1000,
        .quick_size = 50,
        .entries = {TASK_RUNTIMES(2)},
        .targets = {{"filch/2", AT_MOST, 3}},
    },
    FLOOD_CASE("flood-newest-first", "synced newest first"),
    FLOOD_CASE("flood-oldest-first", "synced oldest first"),
    FLOOD_CASE("flood-shuffled", "synced in a shuffled order"),
    {
        .name = "chain",
        .title = "stack taken by a chain of tasks, over all threads",
        .unit = "bytes/level",
        .size = 100000,
        .entries = {"real-calls", TASK_RUNTIMES(1), "filch/2"},
        .fresh_process = true,
    },
    CROWDED_CASE("crowded-t1", "uts-t1", 7),
    CROWDED_CASE("crowded-t3", "uts-t3", 30),
    {
        .name = "wake-up",
        .title = "from a spawn to its start on a worker that was asleep",
        .unit = "us",
        .size = 300,
        .quick_size = 10,
        .entries = {TASK_RUNTIMES(2)},
    },
    {
        .name = "idle-memory",
        .title = "resident memory for each idle thread",
        .unit = "KiB",
        .size = 50,
        .entries = {TASK_RUNTIMES(2), TASK_RUNTIMES(16)},
        .targets = {{"filch/16", AT_MOST, 1000}},
        .fresh_process = true,
    },
    {
        .name = "cold-start",
        .title = "time that first use adds",
        .unit = "us",
        .size = 1,
        .entries = {TASK_RUNTIMES(2)},
        .targets = {{"filch/2", AT_MOST, 1000}},
        .fresh_process = true,
    },
    {0},
};
