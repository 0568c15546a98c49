/* Compresses standard input to standard output, in gzip's format, with a pipeline: read a block, deflate it, write it.
 *
 * Each block is deflated by itself, with the end of the previous block as its dictionary, and ends on a byte boundary.
 * So the blocks join into one stream, whose bytes do not depend on the number of workers. */
#include <errno.h>
#include <filch/filch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "examples/support/command.h"

enum {
  BLOCK_SIZE = 128 << 10,
  PACKED_SIZE = BLOCK_SIZE + BLOCK_SIZE / 64, /* Well above what zlib adds to data that it cannot compress. */
  WINDOW_SIZE = 1 << MAX_WBITS,
  MEMORY_LEVEL = 8,
  BLOCKS_PER_WORKER = 4
};

/* The callbacks' errors. */
enum { CANNOT_READ = 1, CANNOT_DEFLATE, CANNOT_WRITE };

typedef struct block {
  z_stream deflater; /* Set up on the buffer's first use, and kept. */
  bool has_deflater;
  uInt dictionary_size, plain_size, packed_size;
  uLong checksum;
  Bytef dictionary[WINDOW_SIZE], plain[BLOCK_SIZE], packed[PACKED_SIZE];
} block;

typedef struct stream {
  /* Only the source uses these, */
  Bytef window[WINDOW_SIZE];
  uInt window_size;
  bool has_input_ended;
  int read_errno;
  /* and only the last stage these. */
  uLong checksum, size;
  int write_errno;
} stream;

static int read_block(void *item, bool *is_end, void *context) {
  block *const self = item;
  stream *const whole = context;
  self->plain_size = 0;
  while (self->plain_size < BLOCK_SIZE && !whole->has_input_ended) {
    const ssize_t count = read(STDIN_FILENO, self->plain + self->plain_size, BLOCK_SIZE - self->plain_size);
    if (count < 0) {
      whole->read_errno = errno;
      return CANNOT_READ;
    }
    whole->has_input_ended = count == 0;
    self->plain_size += (uInt)count;
  }
  *is_end = self->plain_size == 0;
  self->dictionary_size = whole->window_size;
  memcpy(self->dictionary, whole->window, whole->window_size);
  whole->window_size = self->plain_size < WINDOW_SIZE ? self->plain_size : WINDOW_SIZE;
  memcpy(whole->window, self->plain + self->plain_size - whole->window_size, whole->window_size);
  return 0;
}

static int deflate_block(void *item, void *context) {
  (void)context;
  block *const self = item;
  z_stream *const deflater = &self->deflater;
  if (!self->has_deflater) {
    self->has_deflater =
        deflateInit2(deflater, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
  }
  if (!self->has_deflater || deflateReset(deflater) != Z_OK ||
      deflateSetDictionary(deflater, self->dictionary, self->dictionary_size) != Z_OK)
    return CANNOT_DEFLATE;
  deflater->next_in = self->plain;
  deflater->avail_in = self->plain_size;
  deflater->next_out = self->packed;
  deflater->avail_out = PACKED_SIZE;
  if (deflate(deflater, Z_SYNC_FLUSH) != Z_OK || deflater->avail_out == 0) return CANNOT_DEFLATE;
  self->packed_size = PACKED_SIZE - deflater->avail_out;
  self->checksum = crc32(0, self->plain, self->plain_size);
  return 0;
}

static int write_bytes(stream *whole, const Bytef *bytes, size_t size) {
  for (size_t written = 0; written < size;) {
    const ssize_t count = write(STDOUT_FILENO, bytes + written, size - written);
    if (count < 0) {
      whole->write_errno = errno;
      return CANNOT_WRITE;
    }
    written += (size_t)count;
  }
  return 0;
}

static int write_block(void *item, void *context) {
  const block *const self = item;
  stream *const whole = context;
  whole->checksum = crc32_combine(whole->checksum, self->checksum, self->plain_size);
  whole->size += self->plain_size;
  return write_bytes(whole, self->packed, self->packed_size);
}

static int write_header(stream *whole) {
  static const Bytef header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3}; /* No name and no time; made on Unix. */
  return write_bytes(whole, header, sizeof header);
}

/* An empty last block, then the input's checksum and size, each in four bytes with the lowest first. */
static int write_trailer(stream *whole) {
  Bytef trailer[10] = {3, 0};
  for (size_t i = 0; i < 4; i++) {
    trailer[2 + i] = (Bytef)(whole->checksum >> 8 * i);
    trailer[6 + i] = (Bytef)(whole->size >> 8 * i);
  }
  return write_bytes(whole, trailer, sizeof trailer);
}

static int compress_blocks(stream *whole) {
  static const filch_stage stages[] = {{deflate_block, FILCH_STAGE_PARALLEL}, {write_block, FILCH_STAGE_SERIAL}};
  const size_t capacity = BLOCKS_PER_WORKER * filch_worker_count();
  block *const blocks = calloc(capacity, sizeof *blocks);
  if (blocks == NULL) fail_errno("cannot allocate the blocks");
  int error = 0;
  const filch_status status =
      filch_parallel_pipeline(blocks, capacity, sizeof *blocks, read_block, stages, 2, NULL, whole, &error);
  if (status != FILCH_OK && status != FILCH_FAILED) fail("%s", filch_status_string(status));
  for (size_t i = 0; i < capacity; i++) {
    if (blocks[i].has_deflater) (void)deflateEnd(&blocks[i].deflater);
  }
  free(blocks);
  return error;
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc != 1) fail_usage("<INPUT >OUTPUT.gz");
  /* A closed pipe or a limit on the file's size is then an error like any other. */
  (void)signal(SIGPIPE, SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
  static stream whole;
  int error = write_header(&whole);
  if (error == 0) error = compress_blocks(&whole);
  if (error == 0) error = write_trailer(&whole);
  errno = error == CANNOT_READ ? whole.read_errno : whole.write_errno;
  if (error == CANNOT_READ) fail_errno("cannot read the input");
  if (error == CANNOT_DEFLATE) fail("zlib cannot compress a block, probably for lack of memory");
  if (error == CANNOT_WRITE) fail_errno("cannot write the output");
}
