/* Spawn and sync, apart from the task's types. A record is the caller's memory for one spawn: the head defined here,
 * then the arguments and the result, which typed_task.h adds. The deque holds pointers to records. */
#ifndef FILCH_DETAIL_RECORD_H
#define FILCH_DETAIL_RECORD_H

#include <filch/detail/cursor.h>
#include <filch/detail/races.h>

FILCH_DETAIL_BEGIN_C

typedef struct filch_detail_record filch_detail_record;
/* Calls the task with the record's arguments, and stores the result there. Returns the task's name, for profiles. */
typedef const char *(*filch_detail_runner)(filch_detail_record *record);

struct filch_detail_record {
  /* The deque's bottom just after the push, or a negative mark. Only the spawning thread uses it. */
  int64_t end;
  /* A thief sets this to null when the task is done, and never touches the record again. */
  FILCH_DETAIL_ATOMIC(filch_detail_runner) run;
};

/* The mark in `end` of a task that the spawning thread has run before its sync. No bottom has this value. */
#define FILCH_DETAIL_RAN_EARLY (-1)

/* An executable that links the static library knows the cursor's offset when it is linked, which saves each task a
 * register. The static library's CMake target and pkg-config file define FILCH_DETAIL_STATIC. */
#if defined(FILCH_DETAIL_STATIC) && (defined(__PIE__) || !defined(__PIC__))
#define FILCH_DETAIL_TLS_MODEL __attribute__((tls_model("local-exec")))
#else
#define FILCH_DETAIL_TLS_MODEL FILCH_DETAIL_STATIC_TLS
#endif

/* The suffix versions the inline path, so that a header and a library that disagree do not link. */
FILCH_DETAIL_API extern __thread filch_detail_cursor filch_detail_cursor_v1 FILCH_DETAIL_TLS_MODEL;

/* The slow paths, in runtime/scheduler/task.c. The two of sync return true if the caller is to run the task.
 * Each takes the address of the record's `run` field. If they took the record's own address, which the push also uses,
 * compilers would keep that address in a saved register from the spawn to the sync. */
FILCH_DETAIL_API FILCH_DETAIL_COLD void filch_detail_finish_spawn(void *run) FILCH_DETAIL_NOEXCEPT;
FILCH_DETAIL_API FILCH_DETAIL_COLD bool filch_detail_finish_pop(void *run) FILCH_DETAIL_NOEXCEPT;
FILCH_DETAIL_API FILCH_DETAIL_COLD bool filch_detail_sync_out_of_turn(void *run) FILCH_DETAIL_NOEXCEPT;

FILCH_DETAIL_API bool filch_detail_confirm_demand(void) FILCH_DETAIL_NOEXCEPT;

/* Under clang this wrapper preserves the caller's registers, which lets a task's base case skip the prologue. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
__attribute__((preserve_most, noinline))
#endif
static inline FILCH_DETAIL_COLD void
filch_detail_spawn_slowly(void *run) {
  filch_detail_finish_spawn(run);
}

/* This thread's cursor. Each spawn in a loop loads the bottom that the last spawn stored, and through the %fs segment
 * such a loop can take twice as long on AMD's Zen 5. So an ordinary register is used, unless the record is at a known
 * place, and so in no such loop. The library has none either. */
FILCH_DETAIL_INLINE filch_detail_cursor *filch_detail_cursor_for_spawn(const filch_detail_record *record) {
#if FILCH_DETAIL_GCC_X86_64 && !defined(FILCH_DETAIL_LIBRARY)
  if (__builtin_object_size(record, 2) != 0) return &filch_detail_cursor_v1;
  char *thread = FILCH_DETAIL_CONVERT(char *, __builtin_thread_pointer());
  const intptr_t offset = FILCH_DETAIL_CAST(intptr_t, &filch_detail_cursor_v1) - FILCH_DETAIL_CAST(intptr_t, thread);
  __asm__("" : "+r"(thread)); /* Keeps the compiler from turning the sum back into a segment address. */
  return FILCH_DETAIL_CONVERT(filch_detail_cursor *, FILCH_DETAIL_CONVERT(void *, thread + offset));
#else
  (void)record;
  return &filch_detail_cursor_v1;
#endif
}

#ifdef FILCH_DETAIL_RACES

FILCH_DETAIL_INLINE void filch_detail_spawn(filch_detail_record *record, filch_detail_runner run) {
  filch_detail_races_spawn(record, FILCH_DETAIL_CAST(uintptr_t, run));
}

FILCH_DETAIL_INLINE bool filch_detail_sync(filch_detail_record *record) {
  filch_detail_races_sync(record);
  return false;
}

/* Serial code in place of the spawns would hide their races. */
FILCH_DETAIL_INLINE bool filch_detail_has_demand(void) { return true; }

#else

FILCH_DETAIL_INLINE void filch_detail_spawn(filch_detail_record *record, filch_detail_runner run) {
  /* No other thread can reach the record before the push. An atomic store would cost gcc an instruction in loops. */
  __builtin_memcpy(FILCH_DETAIL_CONVERT(void *, &record->run), &run, sizeof run);
  if (FILCH_DETAIL_LIKELY(filch_detail_cursor_push(filch_detail_cursor_for_spawn(record), record, &record->end)))
    return;
  filch_detail_spawn_slowly(&record->run);
}

/* True if the caller is to run the task now; false if the task is done. The record is the newest entry of the deque if
 * bottom is still what the push left. */
FILCH_DETAIL_INLINE bool filch_detail_sync_by(filch_detail_record *record, bool (*finish_pop)(void *run)) {
  const int64_t end = record->end;
#ifdef __clang_analyzer__ /* The analyser cannot know that no bottom equals the mark. */
  if (end == FILCH_DETAIL_RAN_EARLY) return false;
#endif
  if (FILCH_DETAIL_LIKELY(FILCH_DETAIL_IS_EQUAL(end, &filch_detail_cursor_v1.bottom))) {
    return FILCH_DETAIL_LIKELY(filch_detail_cursor_pop(&filch_detail_cursor_v1, end)) || finish_pop(&record->run);
  }
  return end != FILCH_DETAIL_RAN_EARLY && filch_detail_sync_out_of_turn(&record->run);
}

FILCH_DETAIL_INLINE bool filch_detail_sync(filch_detail_record *record) {
  return filch_detail_sync_by(record, filch_detail_finish_pop);
}

FILCH_DETAIL_INLINE bool filch_detail_has_demand(void) {
  return FILCH_DETAIL_LOAD_RELAXED(&filch_detail_cursor_v1.bottom) <
             FILCH_DETAIL_LOAD_LIMIT(&filch_detail_cursor_v1.demand_limit) &&
         filch_detail_confirm_demand();
}

#endif

FILCH_DETAIL_END_C

#endif
