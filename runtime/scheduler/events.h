/* The scheduler's one way of reporting what it does. observe/ reads the tallies. */
#ifndef FILCH_SCHEDULER_EVENTS_H
#define FILCH_SCHEDULER_EVENTS_H

#include <stdatomic.h>
#include <stdint.h>

typedef enum filch_event {
  FILCH_EVENT_STEAL,
  FILCH_EVENT_FAILED_STEAL,
  FILCH_EVENT_SLEEP,
  FILCH_EVENT_WAKEUP,
  FILCH_EVENT_HEAVY_FENCE,
  FILCH_EVENT_KINDS
} filch_event;

/* One thread writes each tally, so it needs no locked instruction. */
typedef struct filch_tally {
  _Atomic uint64_t counts[FILCH_EVENT_KINDS];
} filch_tally;

static inline void filch_note(filch_tally *tally, filch_event event) {
  const uint64_t count = atomic_load_explicit(&tally->counts[event], memory_order_relaxed);
  atomic_store_explicit(&tally->counts[event], count + 1, memory_order_relaxed);
}

#endif
