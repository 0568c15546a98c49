/* A running pipeline. pipeline.c lays it out, and pipeline_flow.c moves its items. */
#ifndef FILCH_GROUPS_PIPELINE_FLOW_H
#define FILCH_GROUPS_PIPELINE_FLOW_H

#include <filch/pipeline.h>

#include "runtime/groups/state.h"

typedef struct filch_pipeline filch_pipeline;

/* Goes with one buffer. It belongs to the thread that carries the buffer's item. */
typedef struct filch_ticket {
  alignas(FILCH_CACHE_LINE) filch_pipeline *pipeline;
  void *buffer;
  uint64_t number; /* In the source's order. */
  size_t position; /* The number modulo the capacity. */
  size_t stage;    /* The next to pass. */
  bool is_abandoned;
  struct filch_ticket *next_free;
  filch_path path; /* For a profile: where the item's last call ended. */
} filch_ticket;

/* Where an item and its turn at a serial stage meet. It holds null, a parked item's ticket, or the turn. The items that
 * have yet to pass a stage are consecutive and all in flight, so a ring with a slot for each buffer is enough. */
typedef _Atomic(void *) filch_turn_slot;

struct filch_pipeline {
  /* Constant. */
  filch_pipeline_source source;
  const filch_stage *stages;
  size_t stage_count, capacity;
  filch_pipeline_cleanup cleanup;
  void *context;
  filch_turn_slot *turn_slots; /* A ring for each stage. Null if there is only one buffer. */
  bool is_profiled;
  filch_path *stage_paths; /* For a profile: where each serial stage's last call ended, */
  filch_path *end_paths;   /* and, under the lock, where the last item at each position ended. */

  /* The earliest item that failed, or UINT64_MAX. Written under the lock. A turn orders a failure before any later
   * item's call in that stage, and elsewhere a stale value only wastes work. */
  _Atomic uint64_t failed_number;

  alignas(FILCH_CACHE_LINE) filch_spinlock lock; /* Guards this block of fields. */
  bool is_source_busy, is_source_stopped;
  int error;
  size_t invitations, queued_items, free_count;
  filch_ticket *free_tickets; /* A stack, so that a thread tends to reuse the buffer that is in its cache. */
  uint64_t next_number;
  size_t next_position;

  alignas(FILCH_CACHE_LINE) filch_path source_path;
  filch_join_point join_point;
  filch_group group;
};

/* Returns once every item has ended. It takes a pipeline whose constant fields are set, and a ticket for each buffer.
 * It fills in the tickets and the rings. */
void filch_pipeline_run(filch_pipeline *self, filch_ticket *tickets, void *buffers, size_t item_size);

#endif
