/* FFTW on filch's workers. A transform that is called from inside a parallel loop shares those workers with the loop,
 * where FFTW's own threads would come on top of them. */
#include <fftw3.h>
#include <filch/filch.h>

#include "examples/clients/trial.h"
#include "examples/support/command.h"

/* ---- All that a program needs to copy ---- */

typedef struct fftw_jobs {
  void *(*work)(char *job);
  char *first;
  size_t size;
} fftw_jobs;

static void run_jobs(size_t begin, size_t end, void *context) {
  const fftw_jobs *const jobs = context;
  for (size_t i = begin; i < end; i++) jobs->work(jobs->first + i * jobs->size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): FFTW gives the signature. */
static void run_on_filch(void *(*work)(char *job), char *first, size_t size, int count, void *unused) {
  (void)unused;
  filch_parallel_for(0, (size_t)count, 1, run_jobs, &(fftw_jobs){work, first, size});
}

/* ---- The comparison ---- */

enum { TILES_ACROSS = 4, TILES = TILES_ACROSS * TILES_ACROSS };

/* The same points are transformed as one square, or as many smaller ones. */
typedef struct field {
  size_t points;
  fftw_complex *input, *output;
  fftw_plan whole, tile;
} field;

static bytes transform_whole(void *context) {
  const field *const data = context;
  fftw_execute(data->whole);
  return (bytes){data->output, data->points * sizeof(fftw_complex)};
}

static void transform_tile_range(size_t begin, size_t end, void *context) {
  const field *const data = context;
  const size_t stride = data->points / TILES;
  for (size_t i = begin; i < end; i++)
    fftw_execute_dft(data->tile, data->input + i * stride, data->output + i * stride);
}

static bytes transform_tiles(void *context) {
  const field *const data = context;
  filch_parallel_for(0, TILES, 1, transform_tile_range, context);
  return (bytes){data->output, data->points * sizeof(fftw_complex)};
}

static fftw_plan plan_square(int side, const field *data) {
  fftw_plan plan = fftw_plan_dft_2d(side, side, data->input, data->output, FFTW_FORWARD, FFTW_ESTIMATE);
  if (plan == NULL) fail("FFTW cannot plan a transform of %d by %d", side, side);
  return plan;
}

int main(int argc, char **argv) {
  number_argument log_side = {"LOG2_SIDE", 4, 13, 10};
  parse_numbers(argc, argv, &log_side, 1);
  const int side = 1 << log_side.value;
  field data = {.points = (size_t)side * (size_t)side};
  data.input = fftw_alloc_complex(data.points);
  data.output = fftw_alloc_complex(data.points);
  if (data.input == NULL || data.output == NULL) fail("not enough memory for %zu points", data.points);
  for (size_t i = 0; i < data.points; i++) {
    data.input[i][0] = (double)(i * i % 1009);
    data.input[i][1] = (double)(i % 997);
  }

  if (!fftw_init_threads()) fail("FFTW cannot use threads");
  fftw_plan_with_nthreads((int)filch_worker_count());
  data.whole = plan_square(side, &data);
  data.tile = plan_square(side / TILES_ACROSS, &data);

  /* filch goes first, because FFTW keeps the threads that it starts. */
  fftw_threads_set_callback(run_on_filch, NULL);
  const trial whole = run_trial(transform_whole, &data);
  const trial tiles = run_trial(transform_tiles, &data);
  fftw_threads_set_callback(NULL, NULL);
  compare_trials("one transform", run_trial(transform_whole, &data), whole);
  compare_trials("transforms in a loop", run_trial(transform_tiles, &data), tiles);

  fftw_destroy_plan(data.whole);
  fftw_destroy_plan(data.tile);
  fftw_cleanup_threads();
  fftw_free(data.input);
  fftw_free(data.output);
}
