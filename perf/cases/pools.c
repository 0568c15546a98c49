/* Plain jobs through a thread pool. Here a count of workers leaves the producers out. */
#include "perf/cases/case.h"

#define POOLS "gthreadpool/2", "filch-pool/2"

const bench_case pool_cases[] = {
    {
        .name = "pool-one-producer",
        .title = "tiny jobs from one producer",
        .unit = "ns/job",
        .size = 1000000,
        .quick_size = 50000,
        .entries = {POOLS},
        .targets = {{"filch-pool/2", FASTER_TIMES, 3, {"gthreadpool/2"}}},
    },
    {
        .name = "pool-four-producers",
        .title = "tiny jobs from four producers",
        .unit = "ns/job",
        .size = 1000000,
        .quick_size = 50000,
        .entries = {POOLS},
    },
    {
        .name = "pool-latency-busy",
        .title = "median time from submit to start, just after the job before",
        .unit = "us",
        .size = 2000,
        .quick_size = 100,
        .entries = {POOLS},
    },
    {
        .name = "pool-latency-idle",
        .title = "median time from submit to start, with the workers asleep",
        .unit = "us",
        .size = 100,
        .quick_size = 10,
        .entries = {POOLS},
    },
    {
        .name = "pool-memory",
        .title = "peak resident memory over a million jobs, and over fifty million",
        .unit = "MiB",
        .size = 1000000,
        .quick_size = 10000,
        .entries = {POOLS, "filch-pool/2*50"},
        .targets = {{"filch-pool/2*50", WITHIN_TIMES, 1.1, {"filch-pool/2"}}},
        .fresh_process = true,
    },
    {0},
};
