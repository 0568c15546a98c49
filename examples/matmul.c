/* Multiplies two N by N matrices with a parallel loop over the rows. The result shown is the product's trace. */
#include <filch/filch.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

static void multiply_row(size_t i, size_t n, const double *left, const double *right, double *product) {
  double *row = &product[i * n];
  memset(row, 0, n * sizeof *row);
  /* With k outside j, the inner loop walks both matrices in memory order. */
  for (size_t k = 0; k < n; k++) {
    const double factor = left[i * n + k];
    for (size_t j = 0; j < n; j++) row[j] += factor * right[k * n + j];
  }
}
FILCH_LOOP(multiply_row, size_t, size_t, const double *, const double *, double *);

/* Small whole numbers, so that every sum is exact. */
static double *new_matrix(size_t n, size_t period) {
  double *matrix = resize_array(NULL, n * n, sizeof *matrix);
  for (size_t i = 0; i < n * n; i++) matrix[i] = (double)(i % period + 1);
  return matrix;
}

static uint64_t trace(const double *matrix, size_t n) {
  double total = 0;
  for (size_t i = 0; i < n; i++) total += matrix[i * n + i];
  return (uint64_t)total;
}

int main(int argc, char **argv) {
  number_argument size = {"N", 1, 10000, 600};
  parse_numbers(argc, argv, &size, 1);
  const size_t n = size.value;
  double *left = new_matrix(n, 7);
  double *right = new_matrix(n, 11);
  double *expected = new_matrix(n, 1);
  double *product = new_matrix(n, 1);

  stopwatch watch = stopwatch_start();
  for (size_t i = 0; i < n; i++) multiply_row(i, n, left, right, expected);
  const timed_run serial = stopwatch_lap(&watch, trace(expected, n));
  filch_for(multiply_row, 0, n, n, left, right, product);
  const timed_run parallel = stopwatch_lap(&watch, trace(product, n));

  if (memcmp(product, expected, n * n * sizeof *product) != 0) fail("the parallel and serial products differ");
  report(stdout, serial, parallel, "matmul %zu", n);
  free(product);
  free(expected);
  free(right);
  free(left);
}
