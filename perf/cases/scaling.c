/* More work, more workers and more processes. */
#include "perf/cases/case.h"

/* The figures are for each unit of work, so they stay level if time grows no faster than the job. */
#define TENFOLD(case_kernel, case_unit, usual, quick, larger, bound)                                          \
  .name = "tenfold-" case_kernel, .title = "the usual size, and about ten times it", .kernel = (case_kernel), \
  .unit = (case_unit), .size = (usual), .quick_size = (quick), .entries = {"filch/2", "filch/2" larger},      \
  .targets = {{"filch/2" larger, WITHIN_TIMES, bound, {"filch/2"}}}

#define CORES_CASE(case_kernel, case_unit, usual, quick)                                                               \
  .name = "cores-" case_kernel, .title = "up to all the machine's CPUs", .kernel = (case_kernel), .unit = (case_unit), \
  .size = (usual), .quick_size = (quick), .entries = {"serial", TASK_RUNTIMES(n)}

/* perf/scale runs these, and gives the simulator the same work. */
#define SCALE_CASE(case_name, case_kernel, case_unit, usual, quick, ...)                                      \
  .name = (case_name), .title = "up to all the machine's CPUs", .kernel = (case_kernel), .unit = (case_unit), \
  .size = (usual), .quick_size = (quick), .entries = {"serial", __VA_ARGS__}, .on_request = true

const bench_case scaling_cases[] = {
    {TENFOLD("fib", "ns/spawn", 32, 24, "=37", 1.1)},
    {TENFOLD("nqueens", "ns/square", 12, 9, "=13", 1.25)}, /* A square also takes longer to test. */
    {TENFOLD("skynet", "ns/leaf", 1000000, 10000, "*10", 1.1)},
    {TENFOLD("tree-sum", "ns/node", 10000000, 100000, "*10", 1.1), .on_request = true}, /* It takes 2.4 GB. */
    {TENFOLD("merge-sort", "ns/key", 2000000, 50000, "*10", 1.25)},                     /* n log n. */
    {TENFOLD("matmul", "ns/block", 128, 8, "*10", 1.1)},
    {TENFOLD("group-flat", "ns/task", 2000000, 100000, "*10", 1.1)},
    {CORES_CASE("fib", "ns/spawn", 30, 22)},
    {CORES_CASE("uts-t1", "ns/node", WHOLE_INPUT, 7)},
    {SCALE_CASE("cores-recursion", "task-size", "ns/task", 1024, 0, TASK_RUNTIMES(n))},
    {SCALE_CASE("cores-uts-t3", "uts-t3", "ns/node", WHOLE_INPUT, 7, TASK_RUNTIMES(n))},
    {SCALE_CASE("cores-loop", "even-loop", "ns/call", 4096, 0, LOOP_RUNTIMES(n))},
    {
        .name = "two-processes",
        .title = "two processes share the cores, on uts-t1; at best each takes twice as long",
        .kernel = "uts-t1",
        .unit = "ns/node",
        .size = WHOLE_INPUT,
        .quick_size = 7,
        .entries = {"filch/2", "filch/2+", "filch-unpinned/2+", "libgomp-passive/2+", "libomp-passive/2+", "onetbb/2+"},
    },
    {0},
};
