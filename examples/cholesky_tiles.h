/* The serial arithmetic of a tiled Cholesky factorisation. */
#ifndef FILCH_EXAMPLES_CHOLESKY_TILES_H
#define FILCH_EXAMPLES_CHOLESKY_TILES_H

#include <stddef.h>

/* The tiles on and below the diagonal of a symmetric matrix, row after row. Each tile is stored by columns. */
typedef struct tiled_matrix {
  size_t tiles;     /* On a side. */
  size_t tile_size; /* Elements on a tile's side. */
  double *elements;
} tiled_matrix;

static inline size_t element_count(const tiled_matrix *matrix) {
  return matrix->tiles * (matrix->tiles + 1) / 2 * matrix->tile_size * matrix->tile_size;
}

static inline double *tile_at(const tiled_matrix *matrix, size_t row, size_t column) {
  return &matrix->elements[(row * (row + 1) / 2 + column) * matrix->tile_size * matrix->tile_size];
}

/* Makes it positive definite, and the same on every call. */
void fill_matrix(const tiled_matrix *matrix);

/* Step k's work on tile (row, column), where k <= column <= row. It reads tiles (row, k) and (column, k). Returns 1 if
 * the matrix is not positive definite, and otherwise 0. */
int update_tile(const tiled_matrix *matrix, size_t row, size_t column, size_t k);

int factorise_serially(const tiled_matrix *matrix);

/* How far the last row of the factor times its transpose is from fill_matrix()'s, as a share of the diagonal. */
double last_row_error(const tiled_matrix *factor);

#endif
