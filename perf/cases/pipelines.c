/* Pipelines. */
#include "perf/cases/case.h"

#define STAGE_CASE(case_name, case_title)                                                                \
  {                                                                                                      \
    .name = (case_name), .title = (case_title), .unit = "ns/stage", .size = 200000, .quick_size = 20000, \
    .entries = {"filch/1", "filch/2", "onetbb/1", "onetbb/2"},                                           \
    .targets = {{"filch/1", AT_MOST, 150},                                                               \
                {"filch/2", AT_MOST, 150},                                                               \
                {"filch/1", WITHIN_TIMES, 1, {"onetbb/1"}},                                              \
                {"filch/2", WITHIN_TIMES, 1, {"onetbb/2"}}},                                             \
  }

const bench_case pipeline_cases[] = {
    STAGE_CASE("pipeline-short", "an item passes an empty parallel stage and an empty serial one"),
    STAGE_CASE("pipeline-long", "an item passes four such pairs"),
    {
        .name = "compress",
        .title = "the compress example, on copies of a program; the size is in MB",
        .unit = "ms",
        .size = 16,
        .quick_size = 2,
        .entries = {"compress/1", "compress/2", "pigz/2"},
        .targets = {{"compress/2", WITHIN_TIMES, 1.05, {"pigz/2"}}},
    },
    {
        .name = "compress-memory",
        .title = "its peak memory, beside that for an input of 2 MB",
        .unit = "MB",
        .size = 32,
        .quick_size = 4,
        .entries = {"compress/2=2", "compress/2", "pigz/2"},
        /* Which of the 8 buffers are ever touched depends on timing. Each is 0.55 MB, with its deflater. */
        .targets = {{"compress/2", WITHIN_TIMES, 1, {"compress/2=2"}, 3.3}},
    },
    {0},
};
