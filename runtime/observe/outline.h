/* The outline of a program, as the thread that started the profile sees it outside any task: stretches of serial code,
 * with parallel regions between them. All of it lies on the span. filch-lab predicts the scheduler's costs from it. */
#ifndef FILCH_OBSERVE_OUTLINE_H
#define FILCH_OBSERVE_OUTLINE_H

#include "runtime/observe/strand.h"

typedef struct filch_outline {
  int64_t regions;
  int64_t broadcasts;       /* The regions that are loops cut by time. */
  int64_t gaps;             /* The regions that follow more serial code than an idle worker usually spins for. */
  int64_t least_span_ns;    /* What neither interrupts nor finer chunks could take off the span. */
  int64_t interruptions_ns; /* What interrupts seem to have added to it, in loops. */
} filch_outline;

/* Only the thread that started the profile calls these three, in its root frame. */
void filch_outline_start(void);
void filch_outline_add_serial(int64_t length_ns);
void filch_outline_begin_region(void);

/* The chunks or the merges of one call of a loop. The lengths are those of their paths. */
typedef struct filch_siblings {
  filch_site_key site;
  int64_t count, total_ns, longest_ns;
  bool is_cut_by_time;
} filch_siblings;

/* Any thread may call it, once it has synced the loop. It does nothing unless the loop was a region. */
void filch_outline_add_siblings(filch_siblings siblings);

filch_outline filch_outline_read(void);

#endif
