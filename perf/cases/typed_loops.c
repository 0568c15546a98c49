/* Typed loops and reductions, beside plain loops and OpenMP's plain pragmas. Each build is judged against the others
 * from the same compiler and level. */
#include "perf/cases/case.h"

#define EACH_BUILD(macro) macro("gcc-O2"), macro("gcc-O3"), macro("clang-O2"), macro("clang-O3")
#define ENTRIES(build) "serial-" build, "filch-" build "/2", "openmp-" build "/2"
#define AGAINST_OPENMP(build, bound)                                   \
  {                                                                    \
    "filch-" build "/2", WITHIN_TIMES, bound, { "openmp-" build "/2" } \
  }
#define AGAINST_SERIAL(build, bound, allowance) \
  { "filch-" build "/2", WITHIN_TIMES, bound, {"serial-" build}, allowance }

#define LOOP_TARGETS(build) AGAINST_OPENMP(build, 1), AGAINST_SERIAL(build, 1.1, 50)
#define DOT_TARGET(build) AGAINST_OPENMP(build, 0.5)
#define SOLVER_TARGET(build) AGAINST_OPENMP(build, 0.8)
#define HISTOGRAM_TARGET(build) AGAINST_OPENMP(build, 1)
#define NESTED_TARGET(build) AGAINST_SERIAL(build, 1, 0)

#define TYPED_CASE(kernel_name, suffix, case_title, case_unit, case_size, target)                    \
  {                                                                                                  \
    .name = kernel_name suffix, .title = (case_title), .kernel = (kernel_name), .unit = (case_unit), \
    .size = (case_size), .entries = {EACH_BUILD(ENTRIES)}, .targets = {EACH_BUILD(target)},          \
  }
#define SAXPY_CASE(count) \
  TYPED_CASE("typed-saxpy", "-" #count, "y += a x on floats, over and over", "ns/call", (uint64_t)(count), LOOP_TARGETS)
#define STENCIL_CASE(count)                                                                             \
  TYPED_CASE("typed-stencil", "-" #count, "a three-point stencil on doubles, over and over", "ns/call", \
             (uint64_t)(count), LOOP_TARGETS)
#define DOT_CASE(count)                                                                                        \
  TYPED_CASE("typed-dot", "-" #count, "a dot product of doubles, over and over", "ns/call", (uint64_t)(count), \
             DOT_TARGET)
#define SOLVER_CASE(side) \
  TYPED_CASE("typed-solver", "-" #side, "conjugate gradients on a square grid", "us/step", side, SOLVER_TARGET)

const bench_case typed_loop_cases[] = {
    SAXPY_CASE(1e2),
    SAXPY_CASE(1e3),
    SAXPY_CASE(1e4),
    SAXPY_CASE(1e5),
    SAXPY_CASE(1e6),
    SAXPY_CASE(1e7),
    STENCIL_CASE(1e2),
    STENCIL_CASE(1e3),
    STENCIL_CASE(1e4),
    STENCIL_CASE(1e5),
    STENCIL_CASE(1e6),
    STENCIL_CASE(1e7),
    DOT_CASE(20),
    DOT_CASE(1e3),
    DOT_CASE(4096),
    DOT_CASE(16384),
    DOT_CASE(1e5),
    SOLVER_CASE(64),
    SOLVER_CASE(128),
    SOLVER_CASE(256),
    SOLVER_CASE(512),
    TYPED_CASE("typed-nested", "", "three nested sums, of 512, 512 and 16 items", "ms", 512, NESTED_TARGET),
    TYPED_CASE("typed-nested-variable", "", "the same, where the compiler does not know the 16", "ms", 512,
               NESTED_TARGET),
    TYPED_CASE("histogram", "", "eight million keys into 256,000 bins: accumulate, and an array reduction", "ms",
               256000, HISTOGRAM_TARGET),
    {0},
};
