/* A case says which kernel to run, on whom, and what filch is to achieve. It is data for the driver. */
#ifndef FILCH_PERF_CASES_CASE_H
#define FILCH_PERF_CASES_CASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_ENTRIES = 96, MAX_TARGETS = 8, MAX_REFERENCES = 4, MAX_THRESHOLDS = 6 };

/* The size for a kernel whose size is a limit on a fixed input. */
#define WHOLE_INPUT UINT32_MAX

typedef enum target_kind {
  AT_MOST,      /* The subject's figure is at most `bound`, in the case's unit. */
  WITHIN_TIMES, /* It is at most `bound` times the best reference's, plus `allowance` in the case's unit. */
  FASTER_TIMES  /* The best reference's figure is at least `bound` times the subject's. */
} target_kind;

/* The subject and the references are entries of the case. */
typedef struct target {
  const char *subject;
  target_kind kind;
  double bound;
  const char *references[MAX_REFERENCES];
  double allowance;
} target;

typedef struct bench_case {
  const char *name;
  const char *title;
  const char *kernel; /* Default: the case's name. */
  const char *unit;   /* Of the figure that the kernel gives. */
  uint64_t size;
  uint64_t quick_size; /* Default: the size. */
  /* Each is CONTENDER[/WORKERS][*SCALE][=SIZE][@][+], as --help explains. "/n" stands for each count of --workers.
   * The first is the baseline. */
  const char *entries[MAX_ENTRIES];
  uint32_t thresholds[MAX_THRESHOLDS]; /* Those that an entry with @ chooses from, besides none. */
  const char *second_baseline;         /* An entry for another column of ratios. */
  target targets[MAX_TARGETS];
  bool fresh_process; /* Each turn has a new process. */
  bool on_request;    /* It runs only when named in full. */
} bench_case;

/* The entries of every contender that has tasks, or loops. */
#define TASK_RUNTIMES(workers) "filch/" #workers, TASK_PEERS(workers)
#define TASK_PEERS(workers) "libgomp/" #workers, "libomp/" #workers, "onetbb/" #workers
#define LOOP_RUNTIMES(workers) TASK_RUNTIMES(workers), "pthreadpool/" #workers

/* Each table ends with a case that has no name. */
extern const bench_case task_cases[];
extern const bench_case scaling_cases[];
extern const bench_case scheduler_cases[];
extern const bench_case loop_cases[];
extern const bench_case typed_loop_cases[];
extern const bench_case algorithm_cases[];
extern const bench_case pipeline_cases[];
extern const bench_case dependency_cases[];
extern const bench_case pool_cases[];
extern const bench_case profile_cases[];

/* The cases of all the tables in turn, and null after the last. */
const bench_case *case_at(size_t index);

#endif
