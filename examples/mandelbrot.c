/* Draws the Mandelbrot set with a tiled loop, whose tiles differ in cost a hundredfold, and writes it as a PPM picture.
 * The result shown is the number of pixels inside the set, which a typed reduction counts. */
#include <filch/filch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

enum { WIDTH = 1200, HEIGHT = 900, TILE = 32, MOST_STEPS = 250 };

typedef struct pixel {
  uint8_t red, green, blue;
} pixel;

/* From dark blue to pale gold, and never black. */
static pixel shade(double steps) {
  const double level = sqrt(fmin(fmax(steps, 0) / 60, 1));
  return (pixel){(uint8_t)(255 * level * level * level), (uint8_t)(235 * level * level),
                 (uint8_t)(30 + 480 * level * (1 - 0.75 * level))};
}

static pixel colour_at(double real, double imaginary) {
  double x = 0;
  double y = 0;
  for (int step = 0; step < MOST_STEPS; step++) {
    const double squared_radius = x * x + y * y;
    /* How far the point overshoots gives a fraction of a step, which smooths the bands away. */
    if (squared_radius > 256) return shade(step - log2(log2(squared_radius)));
    const double next_x = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next_x;
  }
  return (pixel){0, 0, 0};
}

static void draw_tile(size_t row_begin, size_t row_end, size_t column_begin, size_t column_end, void *context) {
  pixel *picture = context;
  const double scale = 3.2 / WIDTH;
  for (size_t row = row_begin; row < row_end; row++) {
    const double imaginary = ((HEIGHT - 1) / 2.0 - (double)row) * scale;
    for (size_t column = column_begin; column < column_end; column++) {
      picture[row * WIDTH + column] = colour_at((double)column * scale - 2.3, imaginary);
    }
  }
}

static uint64_t is_inside(size_t i, const pixel *picture) { return picture[i].blue == 0; }
FILCH_REDUCTION(uint64_t, is_inside, FILCH_SUM, size_t, const pixel *);

static uint64_t count_inside(const pixel *picture, size_t count) {
  uint64_t inside = 0;
  for (size_t i = 0; i < count; i++) inside += is_inside(i, picture);
  return inside;
}

static void write_picture(const char *path, const pixel *picture, size_t count) {
  FILE *file = fopen(path, "wb");
  if (file == NULL) fail_errno(path);
  fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
  if (fwrite(picture, sizeof *picture, count, file) != count || fclose(file) != 0) fail_errno(path);
}

int main(int argc, char **argv) {
  if (argc != 2) fail_usage("PICTURE.ppm");
  const size_t count = (size_t)WIDTH * HEIGHT;
  pixel *expected = resize_array(NULL, count, sizeof *expected);
  pixel *picture = resize_array(NULL, count, sizeof *picture);

  stopwatch watch = stopwatch_start();
  draw_tile(0, HEIGHT, 0, WIDTH, expected);
  const timed_run serial = stopwatch_lap(&watch, count_inside(expected, count));
  filch_parallel_for_2d(HEIGHT, WIDTH, TILE, TILE, draw_tile, picture);
  const timed_run parallel = stopwatch_lap(&watch, filch_reduce(is_inside, 0, count, 0, picture));

  if (memcmp(picture, expected, count * sizeof *picture) != 0) fail("the parallel and serial pictures differ");
  write_picture(argv[1], picture, count);
  report(stdout, serial, parallel, "mandelbrot");
  free(picture);
  free(expected);
}
