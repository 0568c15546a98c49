#include "examples/cholesky_tiles.h"

#include <math.h>

static double *element_at(const tiled_matrix *matrix, size_t row, size_t column) {
  const size_t n = matrix->tile_size;
  return &tile_at(matrix, row / n, column / n)[column % n * n + row % n];
}

/* The diagonal outweighs the rest of its row. */
static double original_element(size_t order, size_t row, size_t column) {
  return row == column ? (double)order : (double)((row + 1) * (column + 1) % 16) / 16;
}

void fill_matrix(const tiled_matrix *matrix) {
  const size_t n = matrix->tile_size;
  double *next = matrix->elements;
  for (size_t row = 0; row < matrix->tiles; row++) {
    for (size_t column = 0; column <= row; column++) {
      for (size_t j = 0; j < n; j++) {
        for (size_t i = 0; i < n; i++) *next++ = original_element(matrix->tiles * n, row * n + i, column * n + j);
      }
    }
  }
}

/* Subtracts from a column the first `count` columns of `left`, each times its element in a row of another tile. Taking
 * four columns at a time saves loads and stores. */
static void subtract_columns(double *restrict column, const double *left, const double *row, size_t count, size_t n) {
  size_t k = 0;
  for (; k + 4 <= count; k += 4) {
    const double *const four = &left[k * n];
    const double by[] = {row[k * n], row[(k + 1) * n], row[(k + 2) * n], row[(k + 3) * n]};
    for (size_t i = 0; i < n; i++) {
      column[i] -= (four[i] * by[0] + four[n + i] * by[1]) + (four[2 * n + i] * by[2] + four[3 * n + i] * by[3]);
    }
  }
  for (; k < count; k++) {
    const double by = row[k * n];
    for (size_t i = 0; i < n; i++) column[i] -= left[k * n + i] * by;
  }
}

int update_tile(const tiled_matrix *matrix, size_t row, size_t column, size_t k) {
  const size_t n = matrix->tile_size;
  double *const tile = tile_at(matrix, row, column);
  const double *const left = tile_at(matrix, row, k);
  const double *const right = tile_at(matrix, column, k);
  for (size_t j = 0; j < n; j++) {
    subtract_columns(&tile[j * n], left, &right[j], column > k ? n : j, n);
    if (column > k) continue;
    /* This is the tile's last step: a triangular solve, or on the diagonal a factorisation. */
    const double diagonal = right[j * n + j];
    if (diagonal <= 0) return 1;
    const double scale = 1 / (row == k ? sqrt(diagonal) : diagonal);
    for (size_t i = 0; i < n; i++) tile[j * n + i] = row == k && i < j ? 0 : tile[j * n + i] * scale;
  }
  return 0;
}

int factorise_serially(const tiled_matrix *matrix) {
  for (size_t k = 0; k < matrix->tiles; k++) {
    for (size_t column = k; column < matrix->tiles; column++) {
      for (size_t row = column; row < matrix->tiles; row++) {
        if (update_tile(matrix, row, column, k) != 0) return 1;
      }
    }
  }
  return 0;
}

double last_row_error(const tiled_matrix *factor) {
  const size_t order = factor->tiles * factor->tile_size;
  double error = 0;
  for (size_t column = 0; column < order; column++) {
    double product = 0;
    for (size_t k = 0; k <= column; k++) product += *element_at(factor, order - 1, k) * *element_at(factor, column, k);
    error += fabs(product - original_element(order, order - 1, column));
  }
  return error / (double)order;
}
