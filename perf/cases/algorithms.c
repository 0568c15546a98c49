/* Groups, the sort, searches and histograms. */
#include "perf/cases/case.h"

#define GROUP_CASE(case_name, case_title)                                                                 \
  {                                                                                                       \
    .name = (case_name), .title = (case_title), .unit = "ns/task", .size = 2000000, .quick_size = 100000, \
    .entries = {"serial", "filch/1", "filch/2", "onetbb/2"}, .targets = {{"filch/2", AT_MOST, 15}},       \
  }

#define SORT_CASE(case_name, case_title)                                                            \
  .name = (case_name), .title = (case_title), .unit = "ms", .size = 10000000, .quick_size = 200000, \
  .entries = {"serial", "filch/1", "filch/2", "onetbb/2"}

#define SEARCH_CASE(case_name, case_title, match)                                                                      \
  {                                                                                                                    \
    .name = (case_name), .title = (case_title), .kernel = "search", .unit = "ms", .size = (match), .quick_size = 7500, \
    .entries = {"serial", "filch/2"}, .targets = {{"filch/2", FASTER_TIMES, 1.7, {"serial"}}},                         \
  }

const bench_case algorithm_cases[] = {
    GROUP_CASE("group-flat", "one loop adds every task to a group"),
    GROUP_CASE("group-tree", "each of a group's tasks adds two more"),
    {
        .name = "group-memory",
        .title = "the process's peak memory, when one loop adds every task to a group",
        .unit = "MB",
        .size = 10000000,
        .quick_size = 200000,
        .entries = {"serial", "filch/1", "filch/2", "onetbb/1", "onetbb/2"},
        .targets = {{"filch/1", AT_MOST, 16}, {"filch/2", AT_MOST, 16}},
        .fresh_process = true,
    },
    {
        SORT_CASE("sort-random", "random keys through a comparator's pointer; serial is qsort_r"),
        .targets = {{"filch/2", FASTER_TIMES, 2, {"serial"}}, {"filch/2", WITHIN_TIMES, 1, {"onetbb/2"}}},
    },
    {SORT_CASE("sort-few-keys", "16 distinct keys in random order; serial is qsort_r")},
    {
        SORT_CASE("sort-sorted", "keys that are in order already; serial is qsort_r"),
        .targets = {{"filch/2", FASTER_TIMES, 1.7, {"filch/1"}}},
    },
    SEARCH_CASE("search-1ms", "the first match comes after a millisecond, near the start of the range", 10000),
    SEARCH_CASE("search-early", "the first match lies at 12% of the range", 1200000),
    SEARCH_CASE("search-middle", "the first match lies just before the middle of the range", 4900000),
    SEARCH_CASE("search-late", "the first match lies at 60% of the range", 6000000),
    {
        .name = "histogram-reduce",
        .title = "eight million keys into a million bins, by filch_parallel_reduce",
        .unit = "ms",
        .size = 1048576,
        .entries = {"serial", "filch/1", "filch/2"},
        .targets = {{"filch/2", WITHIN_TIMES, 1, {"serial"}}},
    },
    {0},
};
