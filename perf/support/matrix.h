/* The serial parts of recursive matrix multiplication. A matrix is an array of square blocks, row by row. */
#ifndef FILCH_PERF_SUPPORT_MATRIX_H
#define FILCH_PERF_SUPPORT_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BLOCK_SIDE = 8, BLOCKS_ACROSS = 64 };

typedef struct matrix_block {
  float at[BLOCK_SIDE][BLOCK_SIDE];
} matrix_block;

/* c += a * b, on parts of matrices that are BLOCKS_ACROSS wide. The extents are in blocks. */
typedef struct matrix_product {
  const matrix_block *a;
  const matrix_block *b;
  matrix_block *c;
  uint32_t rows, depth, columns;
} matrix_product;

/* Halves the longest extent. True if the halves write different blocks, and so may run in parallel. */
bool halve_product(const matrix_product *whole, matrix_product *first, matrix_product *second);

/* Gives the number of block products that it made. */
uint64_t serial_multiply(const matrix_product *product);

#ifdef __cplusplus
}
#endif

#endif
