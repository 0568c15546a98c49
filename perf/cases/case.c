#include "perf/cases/case.h"

static const bench_case *const tables[] = {task_cases,       scaling_cases,   scheduler_cases,  loop_cases,
                                           typed_loop_cases, algorithm_cases, dependency_cases, pipeline_cases,
                                           pool_cases,       profile_cases};

const bench_case *case_at(size_t index) {
  for (size_t table = 0; table < sizeof tables / sizeof(const bench_case *); table++) {
    for (const bench_case *found = tables[table]; found->name != NULL; found++) {
      if (index-- == 0) return found;
    }
  }
  return NULL;
}
