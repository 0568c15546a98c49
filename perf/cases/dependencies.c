/* Dependent tasks, against OpenMP's depend clauses. */
#include "perf/cases/case.h"

#define OPENMP "libgomp/2", "libomp/2"

#define COST_CASE(case_name, case_title)                                                             \
  .name = (case_name), .title = (case_title), .unit = "ns/task", .size = 200000, .quick_size = 5000, \
  .targets = {{"filch/1", AT_MOST, 150}, {"filch/2", AT_MOST, 150}}

#define CHOLESKY_CASE(case_name, case_title, order, share_of_openmp)                              \
  {                                                                                               \
    .name = (case_name), .title = (case_title), .unit = "ms", .size = (order), .quick_size = 256, \
    .entries = {"serial", "filch/1", "filch/2", OPENMP},                                          \
    .targets = {{"filch/2", WITHIN_TIMES, (share_of_openmp), {OPENMP}}},                          \
  }

const bench_case dependency_cases[] = {
    {
        COST_CASE("dependencies-sweep", "empty tasks with three accesses, to 256 addresses"),
        .entries = {"serial", "filch/1", "filch/2", OPENMP},
    },
    {
        COST_CASE("dependencies-chain", "empty tasks with three accesses, in a chain through new addresses"),
        .entries = {"serial", "filch/1", "filch/2"},
    },
    {
        .name = "dependencies-memory",
        .title = "the process's peak memory, for that chain",
        .unit = "MB",
        .size = 4000000,
        .quick_size = 50000,
        .entries = {"serial", "filch/1", "filch/2"},
        .targets = {{"filch/1", AT_MOST, 16}, {"filch/2", AT_MOST, 16}},
        .fresh_process = true,
    },
    CHOLESKY_CASE("cholesky-16", "Cholesky factorisation, with tiles of 16", 1024, 0.6),
    CHOLESKY_CASE("cholesky-128", "Cholesky factorisation, with tiles of 128", 2048, 1.03),
    {0},
};
