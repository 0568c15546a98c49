/* Recursive work: what a spawn costs, and how well the work spreads. */
#include "perf/cases/case.h"

#define TUNED_PEERS "libgomp/2@", "libomp/2@", "onetbb/2@"
#define KERNEL_ENTRIES "serial", "filch/1", TASK_RUNTIMES(2), "filch/2@", TUNED_PEERS
/* Level is within 3%, which is less than one run differs from the next. */
#define LEVEL_WITH_PEERS                            \
  {                                                 \
    "filch/2@", WITHIN_TIMES, 1.03, { TUNED_PEERS } \
  }
#define SCALES                                   \
  {                                              \
    "filch/2", FASTER_TIMES, 1.85, { "filch/1" } \
  }

#define UTS_CASE(case_name, case_title, quick_depth)                                                               \
  .name = (case_name), .title = (case_title), .unit = "ns/node", .size = WHOLE_INPUT, .quick_size = (quick_depth), \
  .entries = {KERNEL_ENTRIES}, .targets = {{"filch/2", FASTER_TIMES, 1.8, {"serial"}}, SCALES, LEVEL_WITH_PEERS}

const bench_case task_cases[] = {
    {
        .name = "fib",
        .title = "fib with no threshold",
        .unit = "ns/spawn",
        .size = 32,
        .quick_size = 24,
        .entries = {"real-calls", "serial", TASK_RUNTIMES(1), TASK_RUNTIMES(2)},
        .second_baseline = "serial",
        .targets = {{"filch/1", WITHIN_TIMES, 1.2, {"real-calls"}},
                    {"filch/1", WITHIN_TIMES, 0.85, {"real-calls"}},
                    SCALES},
    },
    {
        .name = "fib-builds",
        .title = "fib with no threshold, as it is compiled and linked",
        .kernel = "fib",
        .unit = "ns/spawn",
        .size = 32,
        .quick_size = 24,
        .entries = {"real-calls", "filch/1", "filch-shared/1", "filch-pic/1", "real-calls-clang", "filch-clang/1"},
        .targets = {{"filch-shared/1", WITHIN_TIMES, 1.1, {"filch/1"}},
                    {"filch-pic/1", WITHIN_TIMES, 1.1, {"filch/1"}},
                    {"filch-clang/1", WITHIN_TIMES, 0.85, {"real-calls-clang"}}},
    },
    {
        .name = "fib-tuned",
        .title = "fib at each runtime's best threshold",
        .kernel = "fib",
        .unit = "ns/fork",
        .size = 34,
        .quick_size = 24,
        .entries = {"serial@", "filch/2@", TUNED_PEERS},
        .thresholds = {10, 14, 18, 22, 26},
        .targets = {LEVEL_WITH_PEERS},
    },
    {
        .name = "fib-on-demand",
        .title = "fib that turns serial unless filch_wants_tasks()",
        .unit = "ms",
        .size = 40,
        .quick_size = 33,
        .entries = {"serial", "filch/1", "filch/2"},
        .targets = {{"filch/1", WITHIN_TIMES, 1.1, {"serial"}}, {"filch/2", FASTER_TIMES, 1.8, {"serial"}}},
    },
    {
        .name = "nqueens",
        .title = "n queens, a task for each safe square",
        .unit = "ns/square",
        .size = 12,
        .quick_size = 9,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {4, 6, 8, 9, 10},
        .targets = {SCALES, LEVEL_WITH_PEERS},
    },
    {
        .name = "skynet",
        .title = "each task spawns ten",
        .unit = "ns/leaf",
        .size = 1000000,
        .quick_size = 10000,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {100, 1000, 10000, 100000},
        .targets = {SCALES, LEVEL_WITH_PEERS},
    },
    {
        .name = "nary-tree",
        .title = "each node spawns into a variable-length array",
        .unit = "ns/node",
        .size = 30000,
        .entries = {"serial", "filch/1", TASK_RUNTIMES(2)},
    },
    {
        .name = "nary-tree-split",
        .title = "the same, with the base case in a function of its own",
        .unit = "ns/node",
        .size = 30000,
        .entries = {"serial", "filch/1", TASK_RUNTIMES(2)},
    },
    {UTS_CASE("uts-t1", "Unbalanced Tree Search, shallow and bushy", 7), .thresholds = {3, 5, 7}},
    {UTS_CASE("uts-t3", "Unbalanced Tree Search, deep and thin", 30), .thresholds = {300, 1000}},
    {UTS_CASE("uts-t3l", "Unbalanced Tree Search, 17,844 deep", 30), .thresholds = {10000}, .on_request = true},
    {
        .name = "tree-sum-small",
        .title = "the sum of a small binary tree, over and over",
        .kernel = "tree-sum",
        .unit = "ns/node",
        .size = 1000,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {1, 2, 4},
        .targets = {{"filch/2", WITHIN_TIMES, 1.1, {"filch/1"}}, LEVEL_WITH_PEERS},
    },
    {
        .name = "tree-sum-large",
        .title = "the sum of a large binary tree",
        .kernel = "tree-sum",
        .unit = "ns/node",
        .size = 10000000,
        .quick_size = 200000,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {3, 6, 10, 14},
        .targets = {SCALES, LEVEL_WITH_PEERS},
    },
    {
        .name = "merge-sort",
        .title = "merge sort with parallel merges",
        .unit = "ns/key",
        .size = 2000000,
        .quick_size = 50000,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {64, 1024, 16384, 131072},
        .targets = {SCALES, LEVEL_WITH_PEERS},
    },
    {
        .name = "matmul",
        .title = "recursive matrix multiplication",
        .unit = "ns/block",
        .size = 128,
        .quick_size = 8,
        .entries = {KERNEL_ENTRIES},
        .thresholds = {8, 64, 512, 4096},
        .targets = {SCALES, LEVEL_WITH_PEERS},
    },
    {0},
};
