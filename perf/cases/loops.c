/* Parallel loops with no grain set by hand. */
#include "perf/cases/case.h"

#define STREAM_CASE(case_name, elements)                                                                          \
  {                                                                                                               \
    .name = (case_name), .title = "a streaming float loop, over and over", .kernel = "stream", .unit = "ns/call", \
    .size = (elements), .entries = {"serial", LOOP_RUNTIMES(2)},                                                  \
    .targets = {{"filch/2", WITHIN_TIMES, 1.1, {"serial", "libgomp/2", "libomp/2", "pthreadpool/2"}, 100}},       \
  }

#define STENCIL_CASE(case_name, cells)                                                                            \
  {                                                                                                               \
    .name = (case_name), .title = "a three-point stencil, over and over", .kernel = "stencil", .unit = "ns/call", \
    .size = (cells), .entries = {"serial", LOOP_RUNTIMES(2)},                                                     \
    .targets = {{"filch/2", WITHIN_TIMES, 1.03, {"libgomp/2", "libomp/2"}}},                                      \
  }

#define SKEWED_CASE(case_name, case_title)                                                            \
  {                                                                                                   \
    .name = (case_name), .title = (case_title), .unit = "ms", .size = 200, .quick_size = 20,          \
    .entries = {"serial", LOOP_RUNTIMES(2)}, .targets = {{"filch/2", FASTER_TIMES, 1.8, {"serial"}}}, \
  }

const bench_case loop_cases[] = {
    STREAM_CASE("stream-7", 7),
    STREAM_CASE("stream-1e2", 100),
    STREAM_CASE("stream-1e3", 1000),
    STREAM_CASE("stream-1e4", 10000),
    STREAM_CASE("stream-2e4", 20000),
    STREAM_CASE("stream-1e5", 100000),
    STREAM_CASE("stream-1e6", 1000000),
    STENCIL_CASE("stencil-small", 32768),
    STENCIL_CASE("stencil-large", 65536),
    SKEWED_CASE("skew-two", "two long iterations"),
    SKEWED_CASE("skew-triangular", "a thousand iterations, each dearer than the last"),
    SKEWED_CASE("skew-first-32", "a million iterations, with all the cost in the first 32"),
    SKEWED_CASE("skew-start", "a million iterations, with all the cost in the first 1%"),
    SKEWED_CASE("skew-middle", "a million iterations, with all the cost in 1% off centre"),
    SKEWED_CASE("skew-end", "a million iterations, with all the cost in the last 1%"),
    SKEWED_CASE("skew-turns-heavy", "a loop that was cheap on 10,000 earlier calls, and is heavy now"),
    {
        .name = "skew-first-call",
        .title = "a loop's first call: 50,000 iterations, with all the cost in 2% off centre",
        .unit = "ms",
        .size = 200,
        .quick_size = 20,
        .entries = {"serial", LOOP_RUNTIMES(2)},
        .targets = {{"filch/2", FASTER_TIMES, 1.8, {"serial"}}},
        .fresh_process = true,
    },
    {0},
};
