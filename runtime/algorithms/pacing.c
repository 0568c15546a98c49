#include "runtime/algorithms/pacing.h"

#include "runtime/platform/clock.h"

enum {
  CHUNK_TICKS = 16384, /* A few microseconds: long enough to hide a chunk's cost, and short beside a wake-up. */
  GROWTH = 8,          /* A quick chunk says little about the indices far beyond it. */
  PIECE_TICKS = 4096,  /* A loop is cut into one piece for each of these that it takes: less is not worth stealing. */
  BRIEF_LENGTH = 65536,
  LONG_LENGTH = 262144, /* From here on, a loop's past says too little about any one part of it. */
  FIRST_PIECES = 128,
  MOST_PIECES = 255,  /* It is cut as FIRST_PIECES is. The rest counts the quick calls before it is trusted again. */
  SMALL_CHUNK = 4,    /* Indices that have proved trivial may always go this many at a time. */
  LARGE_CHUNK = 4096, /* This many hide a chunk's cost however trivial they are. */
  REMEMBERED_LOOPS = 64
};

/* Only a hint, so keys may collide. */
typedef struct memory {
  uint8_t tag;
  uint8_t pieces; /* 0 if nothing is known. */
} memory;

static _Thread_local memory memories[REMEMBERED_LOOPS] __attribute__((tls_model("initial-exec")));

static size_t min_size(size_t left, size_t right) { return left < right ? left : right; }
static size_t max_size(size_t left, size_t right) { return left > right ? left : right; }

static memory *memory_of(uint16_t key) { return &memories[key % REMEMBERED_LOOPS]; }
static uint8_t tag_of(uint16_t key) { return (uint8_t)(key >> 8); }

filch_loop_plan filch_plan_loop(uintptr_t identity, size_t length) {
  const uint64_t magnitude = (uint64_t)__builtin_clzll(length);
  const uint16_t key = (uint16_t)(((identity ^ magnitude << 40) * UINT64_C(0x9e3779b97f4a7c15)) >> 48);
  const memory last = *memory_of(key);
  const size_t pieces = last.tag == tag_of(key) && last.pieces != 0 ? last.pieces : FIRST_PIECES;
  const bool is_brief = pieces == 1 && length <= BRIEF_LENGTH;
  /* Halving makes whole powers of two, and uneven cuts add a little to some of them. */
  const size_t share = length >> (63 - __builtin_clzll(max_size(pieces, 2)));
  const size_t most = length < LONG_LENGTH ? length : max_size(LARGE_CHUNK, length / 1024);
  return (filch_loop_plan){.largest = min_size(max_size(share + share / 4, SMALL_CHUNK), most),
                           .head_start = pieces < FIRST_PIECES / 4 ? share / 8 : 0,
                           .is_brief = is_brief,
                           .least_pieces = (uint8_t)(pieces > FIRST_PIECES ? pieces - 1 : 1),
                           .key = key};
}

void filch_remember_loop(const filch_loop_plan *plan, uint64_t ticks) {
  const uint64_t affordable = ticks / PIECE_TICKS;
  const uint64_t pieces = affordable < MOST_PIECES ? max_size((size_t)affordable, plan->least_pieces) : MOST_PIECES;
  *memory_of(plan->key) = (memory){.tag = tag_of(plan->key), .pieces = (uint8_t)pieces};
}

void filch_forget_loop(const filch_loop_plan *plan) { memory_of(plan->key)->pieces = 0; }

void filch_distrust_loop(const filch_loop_plan *plan) { filch_remember_loop(plan, UINT64_MAX); }

void filch_pacer_retime(filch_pacer *pacer, size_t largest) {
  const uint64_t now = filch_clock_ticks();
  const uint64_t elapsed = now - pacer->since;
  const size_t grown = min_size(max_size(pacer->allowance, pacer->indices), largest / GROWTH + 1) * GROWTH;
  /* In integers, since floating point would raise the user's exception flags. */
  uint64_t work = 0;
  const bool is_vast = __builtin_mul_overflow(pacer->indices, CHUNK_TICKS, &work);
  const uint64_t affordable = is_vast ? grown : work / (elapsed | 1) + 1;
  *pacer = (filch_pacer){.allowance = min_size(affordable < grown ? (size_t)affordable : grown, largest), .since = now};
}
