/* Solves Poisson's equation on the unit square by conjugate gradients, with typed loops and a typed reduction. The
 * source is 1, and the edges are held at 0. The result shown is the solution's peak, in millionths. */
#include <filch/filch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

/* A vector is a square of `width` by `width` points, whose outermost ones stay 0. */
static void apply_laplacian(int row, int width, const double *u, double *result) {
  for (int i = row * width + 1; i < row * width + width - 1; i++) {
    result[i] = 4 * u[i] - (u[i - 1] + u[i + 1]) - (u[i - width] + u[i + width]);
  }
}
FILCH_LOOP(apply_laplacian, int, int, const double *, double *);

static void combine(int i, double a, const double *x, double b, double *y) { y[i] = a * x[i] + b * y[i]; }
FILCH_LOOP(combine, int, double, const double *, double, double *);

static double product(int i, const double *x, const double *y) { return x[i] * y[i]; }
FILCH_REDUCTION(double, product, FILCH_SUM, int, const double *, const double *);

static double height(int i, const double *u) { return u[i]; }
FILCH_REDUCTION(double, height, FILCH_MAXIMUM, int, const double *);

typedef struct problem {
  int width, points;
  double *solution, *residual, *direction, *image;
} problem;

static void solve(void *argument) {
  const problem p = *(const problem *)argument;
  double error = filch_reduce(product, 0, p.points, 0.0, p.residual, p.residual);
  const double tolerance = 1e-18 * error;
  double last_error = error;
  while (error > tolerance) {
    filch_for(combine, 0, p.points, 1, p.residual, error / last_error, p.direction);
    filch_for(apply_laplacian, 1, p.width - 1, p.width, p.direction, p.image);
    const double step = error / filch_reduce(product, 0, p.points, 0.0, p.direction, p.image);
    filch_for(combine, 0, p.points, step, p.direction, 1, p.solution);
    filch_for(combine, 0, p.points, -step, p.image, 1, p.residual);
    last_error = error;
    error = filch_reduce(product, 0, p.points, 0.0, p.residual, p.residual);
  }
}

/* The four vectors are one allocation, which `solution` owns. */
static problem new_problem(int side) {
  const int width = side + 2;
  const size_t points = (size_t)width * (size_t)width;
  double *const all = memset(resize_array(NULL, 4 * points, sizeof *all), 0, 4 * points * sizeof *all);
  const problem p = {width, (int)points, all, all + points, all + 2 * points, all + 3 * points};
  const double spacing = 1.0 / (side + 1);
  for (int row = 1; row <= side; row++) {
    for (int column = 1; column <= side; column++) p.residual[row * width + column] = spacing * spacing;
  }
  return p;
}

static uint64_t peak(const problem *p) {
  return (uint64_t)lround(1e6 * filch_reduce(height, 0, p->points, 0.0, p->solution));
}

int main(int argc, char **argv) {
  number_argument side = {"SIDE", 1, 10000, 255};
  parse_numbers(argc, argv, &side, 1);
  problem alone = new_problem((int)side.value);
  problem shared = new_problem((int)side.value);

  stopwatch watch = stopwatch_start();
  timed_run serial = stopwatch_lap_alone(&watch, solve, &alone);
  solve(&shared);
  timed_run parallel = stopwatch_lap(&watch, 0);
  serial.result = peak(&alone);
  parallel.result = peak(&shared);

  /* Hundreds of sums went into each, and not a bit differs. */
  if (memcmp(alone.solution, shared.solution, (size_t)alone.points * sizeof(double)) != 0) fail("the solutions differ");
  report(stdout, serial, parallel, "conjugate_gradient");
  free(shared.solution);
  free(alone.solution);
}
