/* Spawn and sync on the untyped head of a task record. */
#ifndef FILCH_DETAIL_RECORD_H
#define FILCH_DETAIL_RECORD_H

#include <filch/detail/cursor.h>

FILCH_DETAIL_BEGIN_C

typedef struct filch_detail_record filch_detail_record;
/* Returns the task's name, for profiles. */
typedef const char *(*filch_detail_runner)(filch_detail_record *record);

struct filch_detail_record {
  int64_t end;                                  /* Bottom just after the push, or a negative mark. Owner only. */
  FILCH_DETAIL_ATOMIC(filch_detail_runner) run; /* A thief clears it when the task is done: its last touch. */
};

/* The owner has already run the task. No bottom has this value, and it fits an immediate operand. */
#define FILCH_DETAIL_RAN_EARLY (-1)

/* An executable that holds the library knows the cursor's offset when it is linked, which saves each task a register.
 * The static library's CMake target and pkg-config file define FILCH_DETAIL_STATIC. */
#if defined(FILCH_DETAIL_STATIC) && (defined(__PIE__) || !defined(__PIC__))
#define FILCH_DETAIL_TLS_MODEL __attribute__((tls_model("local-exec")))
#else
#define FILCH_DETAIL_TLS_MODEL __attribute__((tls_model("initial-exec")))
#endif

/* The suffix versions the inline path, so that a header and a library that disagree do not link. */
FILCH_DETAIL_API extern __thread filch_detail_cursor filch_detail_cursor_v1 FILCH_DETAIL_TLS_MODEL;

/* These find the record from its `run`. Given the address that was pushed, compilers keep it in a saved register. */
FILCH_DETAIL_API FILCH_DETAIL_COLD void filch_detail_finish_spawn(void *run) FILCH_DETAIL_NOEXCEPT;
FILCH_DETAIL_API FILCH_DETAIL_COLD bool filch_detail_finish_pop(void *run) FILCH_DETAIL_NOEXCEPT;
FILCH_DETAIL_API FILCH_DETAIL_COLD bool filch_detail_sync_out_of_turn(void *run) FILCH_DETAIL_NOEXCEPT;
FILCH_DETAIL_API bool filch_detail_confirm_demand(void) FILCH_DETAIL_NOEXCEPT;

/* With no register to save round this call, clang lets a task's base case return before the prologue. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
__attribute__((preserve_most, noinline))
#endif
static inline FILCH_DETAIL_COLD void
filch_detail_spawn_slowly(void *run) {
  filch_detail_finish_spawn(run);
}

FILCH_DETAIL_INLINE void filch_detail_spawn(filch_detail_record *record, filch_detail_runner run) {
  FILCH_DETAIL_STORE_RELAXED(&record->run, run);
  if (FILCH_DETAIL_LIKELY(filch_detail_cursor_push(&filch_detail_cursor_v1, record, &record->end))) return;
  filch_detail_spawn_slowly(&record->run);
}

/* True if the caller is to run the task now; false if it has been run. */
FILCH_DETAIL_INLINE bool filch_detail_sync_by(filch_detail_record *record, bool (*finish_pop)(void *run)) {
  const int64_t end = record->end;
#ifdef __clang_analyzer__ /* It cannot know that no bottom equals the mark. */
  if (end == FILCH_DETAIL_RAN_EARLY) return false;
#endif
  if (FILCH_DETAIL_LIKELY(end == FILCH_DETAIL_LOAD_RELAXED(&filch_detail_cursor_v1.bottom))) {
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

FILCH_DETAIL_END_C

#endif
