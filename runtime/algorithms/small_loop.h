/* Typed loops that take some 25 microseconds at most, call after call.
 *
 * An outermost spawn costs more than a hundred vectorised iterations, and a late steal more than thousands. So such a
 * loop spawns nothing: it runs whole on its caller, or is broadcast in shares that are not cut further. Which of the
 * two is quicker depends on how far apart the cores are, and on where other loops leave the data, so both are timed now
 * and then. Each call starts with a timed probe, and if that is slow, the loop is cut for thieves as usual. */
#ifndef FILCH_ALGORITHMS_SMALL_LOOP_H
#define FILCH_ALGORITHMS_SMALL_LOOP_H

#include <filch/loop.h>

typedef enum filch_sharing {
  FILCH_SHARE_BY_STEALING, /* The loop is not small, so it is an ordinary automatic loop. */
  FILCH_SHARE_BY_BROADCAST,
  FILCH_SHARE_NOTHING,
  FILCH_SHARE_NOTHING_UNTIMED /* A brief inner loop, while thieves have other tasks to take from this thread. */
} filch_sharing;

bool filch_has_queued_tasks(void);

/* Counts a call of the loop that has this history. */
filch_sharing filch_choose_sharing(uint16_t key);

/* Runs the range from 0 to `count`, which stands for so many `items` of the user's `function`. */
void filch_run_typed_loop(filch_sharing sharing, size_t count, size_t items, filch_loop_body body, void *context,
                          uintptr_t function);

/* Runs the last few indices as a probe, and then the others if the probe was quick. `start` is the clock's reading.
 * Returns the end of the indices that are left: `begin` if there are none. */
size_t filch_run_unless_heavy(size_t begin, size_t end, filch_loop_body body, void *context, uint64_t start);

#endif
