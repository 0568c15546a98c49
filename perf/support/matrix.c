#include "perf/support/matrix.h"

#include <stddef.h>

bool halve_product(const matrix_product *whole, matrix_product *first, matrix_product *second) {
  *first = *second = *whole;
  if (whole->rows >= whole->columns && whole->rows >= whole->depth) {
    first->rows /= 2;
    second->rows -= first->rows;
    second->a += (size_t)first->rows * BLOCKS_ACROSS;
    second->c += (size_t)first->rows * BLOCKS_ACROSS;
    return true;
  }
  if (whole->columns >= whole->depth) {
    first->columns /= 2;
    second->columns -= first->columns;
    second->b += first->columns;
    second->c += first->columns;
    return true;
  }
  first->depth /= 2;
  second->depth -= first->depth;
  second->a += first->depth;
  second->b += (size_t)first->depth * BLOCKS_ACROSS;
  return false;
}

static void multiply_blocks(const matrix_block *restrict a, const matrix_block *restrict b, matrix_block *restrict c) {
  for (size_t i = 0; i < BLOCK_SIDE; i++) {
    for (size_t k = 0; k < BLOCK_SIDE; k++) {
      for (size_t j = 0; j < BLOCK_SIDE; j++) c->at[i][j] += a->at[i][k] * b->at[k][j];
    }
  }
}

uint64_t serial_multiply(const matrix_product *product) {
  if (product->rows == 1 && product->depth == 1 && product->columns == 1) {
    multiply_blocks(product->a, product->b, product->c);
    return 1;
  }
  matrix_product first;
  matrix_product second;
  halve_product(product, &first, &second);
  const uint64_t made = serial_multiply(&first);
  return made + serial_multiply(&second);
}
