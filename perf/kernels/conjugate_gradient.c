/* The first steps of conjugate gradients for Poisson's equation. The size is the grid's side. A step is a five-point
 * stencil by rows, two dot products and two vector updates. */
#include <math.h>

#include "adapter.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"
#include "perf/support/aligned_array.h"

enum { STEPS = 50 };

/* Each vector has a border of zeros round the grid. */
static struct {
  int width;
  double *source, *solution, *residual, *direction, *image;
  double squared_residual;
} grid;

static void apply_to_row(int row, int width, const double *from, double *to) {
  for (int i = row * width + 1; i < (row + 1) * width - 1; i++) {
    to[i] = 4 * from[i] - from[i - 1] - from[i + 1] - from[i - width] - from[i + width];
  }
}
LOOP(apply_to_row, int, const double *, double *);

static double product(int i, const double *left, const double *right) { return left[i] * right[i]; }
SUMMAND(product, const double *, const double *);

static void advance(int i, double alpha, const double *p, const double *q, double *x, double *r) {
  x[i] += alpha * p[i];
  r[i] -= alpha * q[i];
}
LOOP(advance, double, const double *, const double *, double *, double *);

static void turn(int i, double beta, const double *r, double *p) { p[i] = r[i] + beta * p[i]; }
LOOP(turn, double, const double *, double *);

static void start(int i, const double *b, double *x, double *r, double *p) {
  x[i] = 0;
  r[i] = p[i] = b[i];
}
LOOP(start, const double *, double *, double *, double *);

static double dot(int count, const double *left, const double *right) {
  double total = 0;
  ADD_UP(total, product, 0, count, left, right);
  return total;
}

static void solve(void *unused) {
  (void)unused;
  const int width = grid.width;
  const int count = width * width;
  const double *const b = grid.source;
  double *const x = grid.solution;
  double *const r = grid.residual;
  double *const p = grid.direction;
  double *const q = grid.image;
  FOR(start, 0, count, b, x, r, p);
  double squared = dot(count, r, r);
  for (int step = 0; step < STEPS; step++) {
    FOR(apply_to_row, 1, width - 1, width, p, q);
    const double alpha = squared / dot(count, p, q);
    FOR(advance, 0, count, alpha, p, q, x, r);
    const double next = dot(count, r, r);
    const double beta = next / squared;
    FOR(turn, 0, count, beta, r, p);
    squared = next;
  }
  grid.squared_residual = squared;
}

static void prepare(const kernel_job *job) {
  const size_t width = job->size + 2;
  grid.width = (int)width;
  double **const vectors[] = {&grid.source, &grid.solution, &grid.residual, &grid.direction, &grid.image};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
    *vectors[i] = aligned_array(width * width, sizeof(double));
  for (size_t row = 1; row < width - 1; row++) {
    for (size_t column = 1; column < width - 1; column++)
      grid.source[row * width + column] = (double)(row * column % 7) + 1;
  }
}

/* The solution's true residual must be the one that the steps kept, and orthogonal to the solution. */
static void check_solution(void) {
  for (int row = 1; row < grid.width - 1; row++) apply_to_row(row, grid.width, grid.solution, grid.image);
  double squared = 0;
  double overlap = 0;
  double energy = 0;
  for (int i = 0; i < grid.width * grid.width; i++) {
    const double residual = grid.source[i] - grid.image[i];
    squared += residual * residual;
    overlap += residual * grid.solution[i];
    energy += grid.image[i] * grid.solution[i];
  }
  check_equal("whether the residual is right", fabs(squared - grid.squared_residual) <= 1e-6 * squared, true);
  check_equal("whether the solution is the best so far", fabs(overlap) < 1e-6 * energy, true);
}

static double us_per_step(const kernel_job *job) {
  (void)job;
  const double ns = time_repeated(solve, NULL);
  check_solution();
  return to_us(ns) / STEPS;
}

REGISTER_KERNELS { register_kernel("typed-solver", prepare, us_per_step, NULL); }
