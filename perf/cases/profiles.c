/* What a profile costs, and how right it is. */
#include "perf/cases/case.h"

#define ERROR_CASE(case_name, case_title)                                                               \
  {                                                                                                     \
    .name = (case_name), .title = (case_title), .unit = "%", .size = 500, .quick_size = 100,            \
    .entries = {"filch/1", "filch/2"}, .targets = {{"filch/1", AT_MOST, 10}, {"filch/2", AT_MOST, 10}}, \
  }

const bench_case profile_cases[] = {
    {
        .name = "profile-cost",
        .title = "tasks of about 10 us, with FILCH_PROFILE and without",
        .kernel = "task-size",
        .unit = "ns/task",
        .size = 8500,
        .entries = {"filch/1", "filch-profiled/1", "filch/2", "filch-profiled/2"},
        .targets = {{"filch-profiled/1", WITHIN_TIMES, 1.05, {"filch/1"}},
                    {"filch-profiled/2", WITHIN_TIMES, 1.05, {"filch/2"}}},
    },
    ERROR_CASE("profile-work", "the error in the work of a known graph"),
    ERROR_CASE("profile-span", "the error in the span of a known graph"),
    {0},
};
