/* libjxl on filch's workers: encodes a picture as JPEG XL, and decodes it again. */
#include <filch/filch.h>
#include <jxl/decode.h>
#include <jxl/encode.h>
#include <jxl/thread_parallel_runner.h>
#include <stdlib.h>

#include "examples/clients/trial.h"
#include "examples/support/command.h"

/* ---- All that a program needs to copy ---- */

typedef struct jxl_jobs {
  JxlParallelRunFunction function;
  void *state;
} jxl_jobs;

/* libjxl keeps scratch memory for each thread id. No two threads of one loop have the same worker index. */
static void run_jobs(size_t begin, size_t end, void *context) {
  const jxl_jobs *const jobs = context;
  for (size_t i = begin; i < end; i++) jobs->function(jobs->state, (uint32_t)i, filch_worker_index());
}

static JxlParallelRetCode run_on_filch(void *unused, void *state, JxlParallelRunInit init,
                                       JxlParallelRunFunction function, uint32_t begin, uint32_t end) {
  (void)unused;
  const JxlParallelRetCode error = init(state, filch_worker_count());
  if (error == 0) filch_parallel_for(begin, end, 1, run_jobs, &(jxl_jobs){function, state});
  return error;
}

/* ---- The comparison ---- */

enum { CHANNELS = 3, ROOM_FOR_HEADERS = 4096 };
static const JxlPixelFormat rgb = {CHANNELS, JXL_TYPE_UINT8, JXL_NATIVE_ENDIAN, 0};

typedef struct codec {
  JxlParallelRunner runner;
  void *runner_state;
  uint32_t side;
  bytes input, room;
} codec;

static bytes encode(void *context) {
  const codec *const job = context;
  JxlBasicInfo info;
  JxlEncoderInitBasicInfo(&info);
  info.xsize = info.ysize = job->side;
  JxlColorEncoding colours;
  JxlColorEncodingSetToSRGB(&colours, JXL_FALSE);
  uint8_t *next = job->room.data;
  size_t left = job->room.size;

  JxlEncoder *const encoder = JxlEncoderCreate(NULL);
  if (encoder == NULL || JxlEncoderSetParallelRunner(encoder, job->runner, job->runner_state) != JXL_ENC_SUCCESS ||
      JxlEncoderSetBasicInfo(encoder, &info) != JXL_ENC_SUCCESS ||
      JxlEncoderSetColorEncoding(encoder, &colours) != JXL_ENC_SUCCESS ||
      JxlEncoderAddImageFrame(JxlEncoderFrameSettingsCreate(encoder, NULL), &rgb, job->input.data, job->input.size) !=
          JXL_ENC_SUCCESS) {
    fail("libjxl refused the picture");
  }
  JxlEncoderCloseInput(encoder);
  if (JxlEncoderProcessOutput(encoder, &next, &left) != JXL_ENC_SUCCESS) fail("libjxl could not encode the picture");
  JxlEncoderDestroy(encoder);
  return (bytes){job->room.data, job->room.size - left};
}

static bytes decode(void *context) {
  const codec *const job = context;
  const bytes pixels = {job->room.data, (size_t)job->side * job->side * CHANNELS};
  JxlDecoder *const decoder = JxlDecoderCreate(NULL);
  if (decoder == NULL || JxlDecoderSetParallelRunner(decoder, job->runner, job->runner_state) != JXL_DEC_SUCCESS ||
      JxlDecoderSubscribeEvents(decoder, JXL_DEC_FULL_IMAGE) != JXL_DEC_SUCCESS ||
      JxlDecoderSetInput(decoder, job->input.data, job->input.size) != JXL_DEC_SUCCESS ||
      JxlDecoderProcessInput(decoder) != JXL_DEC_NEED_IMAGE_OUT_BUFFER ||
      JxlDecoderSetImageOutBuffer(decoder, &rgb, pixels.data, pixels.size) != JXL_DEC_SUCCESS ||
      JxlDecoderProcessInput(decoder) != JXL_DEC_FULL_IMAGE) {
    fail("libjxl could not decode the picture");
  }
  JxlDecoderDestroy(decoder);
  return pixels;
}

/* Rings over two gradients. */
static bytes draw(size_t side) {
  uint8_t *const pixels = resize_array(NULL, side * side, CHANNELS);
  for (size_t y = 0; y < side; y++) {
    for (size_t x = 0; x < side; x++) {
      uint8_t *const pixel = &pixels[(y * side + x) * CHANNELS];
      pixel[0] = (uint8_t)(x * 255 / side);
      pixel[1] = (uint8_t)((x * x + y * y) / side);
      pixel[2] = (uint8_t)(y * 255 / side);
    }
  }
  return (bytes){pixels, side * side * CHANNELS};
}

int main(int argc, char **argv) {
  number_argument side = {"SIDE", 1, 8192, 1024};
  parse_numbers(argc, argv, &side, 1);
  const bytes picture = draw(side.value);
  const bytes room = {resize_array(NULL, picture.size + ROOM_FOR_HEADERS, 1), picture.size + ROOM_FOR_HEADERS};
  codec encoding = {.runner = run_on_filch, .side = (uint32_t)side.value, .input = picture, .room = room};
  const trial encoded = run_trial(encode, &encoding);
  codec decoding = encoding;
  decoding.input = encoded.output;
  const trial decoded = run_trial(decode, &decoding);

  encoding.runner = decoding.runner = JxlThreadParallelRunner;
  encoding.runner_state = decoding.runner_state = JxlThreadParallelRunnerCreate(NULL, filch_worker_count());
  if (encoding.runner_state == NULL) fail("libjxl cannot start its threads");
  const trial own_decoded = run_trial(decode, &decoding);
  compare_trials("encode", run_trial(encode, &encoding), encoded);
  compare_trials("decode", own_decoded, decoded);

  JxlThreadParallelRunnerDestroy(encoding.runner_state);
  free(room.data);
  free(picture.data);
}
