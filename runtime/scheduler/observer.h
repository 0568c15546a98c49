/* How the scheduler reports to whoever records profiles and traces, without depending on them.
 *
 * The scheduler calls only through the table below. The library fills the table in observe/hooks.c; a program that
 * links the scheduler alone takes no_observer.c. Every call is on a slow path. */
#ifndef FILCH_SCHEDULER_OBSERVER_H
#define FILCH_SCHEDULER_OBSERVER_H

#include <filch/detail/check.h>

typedef enum filch_activity { FILCH_BUSY, FILCH_SEARCHING, FILCH_ASLEEP } filch_activity;

typedef struct filch_theft {
  const char *name;     /* What the record's `run` function returned. */
  uint32_t victim;      /* Its worker index, which is 0 for a caller. */
  int64_t sought_at_ns; /* When the steal round that found the work began. */
  int64_t started_at_ns;
} filch_theft;

typedef struct filch_observer_hooks {
  /* Called only while a recording runs. */
  bool (*pause)(void); /* See filch_pause_work(). */
  void (*resume)(void);
  void (*spawn)(filch_detail_record *record); /* May mark a record that no thief can have yet. */
  void (*sync)(filch_detail_record *record);  /* Unmarks a record whose task has ended. */
  void (*name_task)(uintptr_t function);      /* The last act of a `run` function that returns no name. */
  void (*demand)(void);                       /* The program asked whether more tasks are wanted. */
  void (*activity)(filch_activity activity);
  void (*wakeup)(int64_t woken_at_ns);     /* Ends FILCH_ASLEEP. The time is 0 if the waker noted none. */
  void (*theft)(const filch_theft *theft); /* When the stolen work has ended. */

  /* Always called. */
  void (*thread_exit)(void);
  void (*fork_in_child)(void);
#ifdef FILCH_CHECKED
  filch_detail_open_call (*check_call)(void);
  void (*check_return)(const filch_detail_open_call *call);
  void (*check_thread_end)(void);
#endif
} filch_observer_hooks;

extern __attribute__((visibility("hidden"))) const filch_observer_hooks filch_observer;

/* Which recordings are running. Only a hint: the hooks look again. */
enum { FILCH_PROFILING = 1, FILCH_TRACING = 2 };
extern __attribute__((visibility("hidden"))) _Atomic uint32_t filch_recordings;

static inline bool filch_is_recording(uint32_t kinds) {
  return __builtin_expect((atomic_load_explicit(&filch_recordings, memory_order_relaxed) & kinds) != 0, 0);
}

static inline bool filch_is_profiling(void) { return filch_is_recording(FILCH_PROFILING); }
static inline bool filch_is_observed(void) { return filch_is_recording(FILCH_PROFILING | FILCH_TRACING); }

/* Between these two, a profile does not count the thread's time or spawns as the user's. They nest. */
static inline bool filch_pause_work(void) { return filch_is_observed() && filch_observer.pause(); }

static inline void filch_resume_work(bool was_working) {
  if (was_working) filch_observer.resume();
}

/* A marked record's `end` matches no deque index, so its sync takes the slow path. It is done when `run` is null. */
static inline bool filch_is_marked(const filch_detail_record *record) { return record->end < FILCH_DETAIL_RAN_EARLY; }

/* Calls the user's function. The checked build then verifies that the function synced all its spawns. */
static inline void filch_call_user(void (*function)(void *argument), void *argument) {
#ifdef FILCH_CHECKED
  const filch_detail_open_call call = filch_observer.check_call();
  function(argument);
  filch_observer.check_return(&call);
#else
  function(argument);
#endif
}

#endif
