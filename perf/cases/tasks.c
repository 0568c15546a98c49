/* Recursive work with no threshold: what a spawn costs, and how well the work spreads. */
#include "perf/cases/case.h"

#define UTS_CASE(case_name, case_title, quick_depth)                                                          \
  .name = (case_name), .title = (case_title), .unit = "ms", .size = WHOLE_INPUT, .quick_size = (quick_depth), \
  .entries = {"serial", "filch/1", TASK_RUNTIMES(2)},                                                         \
  .targets = {{"filch/2", FASTER_TIMES, 1.8, {"serial"}}, {"filch/2", FASTER_TIMES, 1.85, {"filch/1"}}}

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
                    {"filch/2", FASTER_TIMES, 1.85, {"filch/1"}}},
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
        .unit = "ms",
        .size = 12,
        .quick_size = 9,
        .entries = {"serial", "filch/1", TASK_RUNTIMES(2)},
        .targets = {{"filch/2", FASTER_TIMES, 1.85, {"filch/1"}}},
    },
    {UTS_CASE("uts-t1", "Unbalanced Tree Search, shallow and bushy", 7)},
    {UTS_CASE("uts-t3", "Unbalanced Tree Search, deep and thin", 30)},
    {UTS_CASE("uts-t3l", "Unbalanced Tree Search, 17,844 deep", 30), .on_request = true},
    {
        .name = "tree-sum-small",
        .title = "the sum of a small binary tree, over and over",
        .kernel = "tree-sum",
        .unit = "ns/node",
        .size = 1000,
        .entries = {"serial", TASK_RUNTIMES(1), TASK_RUNTIMES(2)},
        .targets = {{"filch/2", WITHIN_TIMES, 1.1, {"filch/1"}}},
    },
    {
        .name = "tree-sum-large",
        .title = "the sum of a large binary tree",
        .kernel = "tree-sum",
        .unit = "ns/node",
        .size = 10000000,
        .quick_size = 200000,
        .entries = {"serial", TASK_RUNTIMES(1), TASK_RUNTIMES(2)},
        .targets = {{"filch/2", FASTER_TIMES, 1.85, {"filch/1"}}},
    },
    {0},
};
