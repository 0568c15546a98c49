/* The hooks through which observe/ records profiles and traces. All lie on slow paths, behind one of the tests here. */
#ifndef FILCH_SCHEDULER_OBSERVER_H
#define FILCH_SCHEDULER_OBSERVER_H

#include <filch/detail/record.h>

enum { FILCH_PROFILING = 1, FILCH_TRACING = 2 };

/* Which recordings are running. Only a hint: the hooks look again. */
extern __attribute__((visibility("hidden"))) _Atomic uint32_t filch_recordings;

static inline bool filch_is_recording(uint32_t kinds) {
  return __builtin_expect((atomic_load_explicit(&filch_recordings, memory_order_relaxed) & kinds) != 0, 0);
}

static inline bool filch_is_profiling(void) { return filch_is_recording(FILCH_PROFILING); }
static inline bool filch_is_observed(void) { return filch_is_recording(FILCH_PROFILING | FILCH_TRACING); }

/* ---- Work ---- */

bool filch_observe_pause(void);
void filch_observe_resume(void);

/* Between these two the thread's time is not the user's work, and its spawns are the library's own. They nest. */
static inline bool filch_pause_work(void) { return filch_is_profiling() && filch_observe_pause(); }

static inline void filch_resume_work(bool was_working) {
  if (was_working) filch_observe_resume();
}

/* ---- Tasks ---- */

/* A record that the observer has marked ends at no bottom, so its sync is slow. It is done when `run` is null. */
static inline bool filch_is_marked(const filch_detail_record *record) { return record->end < FILCH_DETAIL_RAN_EARLY; }

/* While work is paused. The first may mark a record that no thief can have yet, and the second unmarks a done one. */
void filch_observe_spawn(filch_detail_record *record);
void filch_observe_sync(filch_detail_record *record);

/* The last act of a runner that returns no name: its task goes by this function's. */
void filch_observe_name_task(uintptr_t function);

/* The program suits its tasks to the workers that it has, so the profile's parallelism is only a floor. */
void filch_observe_demand(void);

/* ---- Threads ---- */

typedef enum filch_activity { FILCH_BUSY, FILCH_SEARCHING, FILCH_ASLEEP } filch_activity;

void filch_observe_activity(filch_activity activity);

/* Ends FILCH_ASLEEP. The time is 0 if nobody noted when the thread was woken. */
void filch_observe_wakeup(int64_t woken_at_ns);

typedef struct filch_theft {
  const char *name;     /* What the runner returned. */
  uint32_t victim;      /* Its worker index, which is 0 for a caller. */
  int64_t sought_at_ns; /* When the round that found it began. */
  int64_t started_at_ns;
} filch_theft;

/* When the stolen work has ended. */
void filch_observe_theft(const filch_theft *theft);

void filch_observe_thread_exit(void);
void filch_observe_fork_in_child(void);

#endif
