/* Aligns two DNA sequences, and shows their edit distance. A tile of the table needs the tile above it and the one to
 * its left, so the tiles of each diagonal run together. Only the tiles' edges are kept. */
#include <filch/filch.h>
#include <stdlib.h>

#include "examples/support/command.h"
#include "examples/support/comparison.h"

typedef struct alignment {
  size_t length, tile_size;
  char *down, *across;
  uint32_t *lowest_row;   /* The lowest value so far in each column. */
  uint32_t *right_column; /* The rightmost in each row. */
  uint32_t *corners;      /* At a tile's first row: the value above and to the left of that row's next tile. */
} alignment;

typedef struct tile {
  const alignment *job;
  size_t row, column; /* Of its first cell. */
} tile;

static uint32_t least(uint32_t left, uint32_t right) { return left < right ? left : right; }

static size_t end_of(const alignment *job, size_t begin) {
  return job->length - begin < job->tile_size ? job->length : begin + job->tile_size;
}

static int fill_tile(void *args) {
  const tile *const self = args;
  const alignment job = *self->job;
  const size_t row_end = end_of(&job, self->row);
  const size_t column_end = end_of(&job, self->column);
  uint32_t *const corner = &job.corners[self->row];
  uint32_t next_diagonal = *corner;
  *corner = job.lowest_row[column_end - 1];
  for (size_t i = self->row; i < row_end; i++) {
    uint32_t diagonal = next_diagonal;
    uint32_t left = next_diagonal = job.right_column[i];
    for (size_t j = self->column; j < column_end; j++) {
      const uint32_t above = job.lowest_row[j];
      left = job.lowest_row[j] = least(left + 1, least(above + 1, diagonal + (job.down[i] != job.across[j])));
      diagonal = above;
    }
    job.right_column[i] = left;
  }
  return 0;
}

static void fill_borders(const alignment *job) {
  for (size_t i = 0; i < job->length; i++) job->lowest_row[i] = job->right_column[i] = (uint32_t)i + 1;
  for (size_t i = 0; i < job->length; i += job->tile_size) job->corners[i] = (uint32_t)i;
}

static uint32_t align_serially(const alignment *job) {
  fill_borders(job);
  for (size_t row = 0; row < job->length; row += job->tile_size) {
    for (size_t column = 0; column < job->length; column += job->tile_size) (void)fill_tile(&(tile){job, row, column});
  }
  return job->lowest_row[job->length - 1];
}

static uint32_t align(const alignment *job) {
  fill_borders(job);
  filch_group group;
  filch_group_init(&group);
  for (size_t row = 0; row < job->length; row += job->tile_size) {
    for (size_t column = 0; column < job->length; column += job->tile_size) {
      const filch_access uses[] = {{&job->right_column[row], FILCH_WRITES}, {&job->lowest_row[column], FILCH_WRITES}};
      filch_group_spawn_after(&group, fill_tile, &(tile){job, row, column}, sizeof(tile), uses, 2);
    }
  }
  const filch_status status = filch_group_wait(&group, NULL);
  if (status != FILCH_OK) fail("%s", filch_status_string(status));
  return job->lowest_row[job->length - 1];
}

static char *random_sequence(size_t length, uint64_t state) {
  char *const bases = resize_array(NULL, length, 1);
  for (size_t i = 0; i < length; i++) {
    state = state * UINT64_C(6364136223846793005) + 1;
    bases[i] = "ACGT"[state >> 62];
  }
  return bases;
}

int main(int argc, char **argv) {
  number_argument sizes[] = {{"LENGTH", 1, 10000000, 12000}, {"TILE_SIZE", 1, 10000000, 256}};
  parse_numbers(argc, argv, sizes, 2);
  const size_t length = sizes[0].value;
  uint32_t *const edges = resize_array(NULL, 3 * length, sizeof *edges);
  const alignment job = {.length = length,
                         .tile_size = sizes[1].value,
                         .down = random_sequence(length, 1),
                         .across = random_sequence(length, 2),
                         .lowest_row = edges,
                         .right_column = edges + length,
                         .corners = edges + 2 * length};

  stopwatch watch = stopwatch_start();
  const timed_run serial = stopwatch_lap(&watch, align_serially(&job));
  const timed_run parallel = stopwatch_lap(&watch, align(&job));

  report(stdout, serial, parallel, "wavefront %zu", length);
  free(job.across);
  free(job.down);
  free(edges);
}
