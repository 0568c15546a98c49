/* Factorises a matrix of TILES by TILES tiles. The loops are the serial ones, and each task says which tiles it uses.
 * The result shown is the factor's last element, times a million. */
#include <filch/filch.h>
#include <stdlib.h>
#include <string.h>

#include "examples/cholesky_tiles.h"
#include "examples/support/command.h"
#include "examples/support/comparison.h"

typedef struct update {
  const tiled_matrix *matrix;
  size_t row, column, k;
} update;

static int run_update(void *args) {
  const update *const self = args;
  return update_tile(self->matrix, self->row, self->column, self->k);
}

static filch_status factorise(const tiled_matrix *matrix) {
  filch_group group;
  filch_group_init(&group);
  for (size_t k = 0; k < matrix->tiles; k++) {
    for (size_t column = k; column < matrix->tiles; column++) {
      for (size_t row = column; row < matrix->tiles; row++) {
        const filch_access uses[] = {{tile_at(matrix, row, k), FILCH_READS},
                                     {tile_at(matrix, column, k), FILCH_READS},
                                     {tile_at(matrix, row, column), FILCH_WRITES}};
        filch_group_spawn_after(&group, run_update, &(update){matrix, row, column, k}, sizeof(update), uses, 3);
      }
    }
  }
  return filch_group_wait(&group, NULL);
}

static tiled_matrix new_matrix(size_t tiles, size_t tile_size) {
  tiled_matrix matrix = {tiles, tile_size, NULL};
  matrix.elements = resize_array(NULL, element_count(&matrix), sizeof(double));
  fill_matrix(&matrix);
  return matrix;
}

static uint64_t last_element(const tiled_matrix *matrix) {
  return (uint64_t)(matrix->elements[element_count(matrix) - 1] * 1e6);
}

int main(int argc, char **argv) {
  number_argument sizes[] = {{"TILES", 1, 1000, 48}, {"TILE_SIZE", 1, 1000, 32}};
  parse_numbers(argc, argv, sizes, 2);
  const tiled_matrix expected = new_matrix(sizes[0].value, sizes[1].value);
  const tiled_matrix matrix = new_matrix(sizes[0].value, sizes[1].value);

  stopwatch watch = stopwatch_start();
  const int error = factorise_serially(&expected);
  const timed_run serial = stopwatch_lap(&watch, last_element(&expected));
  const filch_status status = factorise(&matrix);
  const timed_run parallel = stopwatch_lap(&watch, last_element(&matrix));

  if (error != 0 || status != FILCH_OK) fail("the matrix is not positive definite");
  if (memcmp(matrix.elements, expected.elements, element_count(&matrix) * sizeof(double)) != 0)
    fail("the parallel and serial factors differ");
  if (!(last_row_error(&matrix) < 1e-9)) fail("the factor does not multiply back to the matrix");
  report(stdout, serial, parallel, "cholesky %zu", matrix.tiles * matrix.tile_size);
  free(matrix.elements);
  free(expected.elements);
}
