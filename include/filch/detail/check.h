/* The checked build's hooks. Without FILCH_CHECKED, each compiles to nothing. */
#ifndef FILCH_DETAIL_CHECK_H
#define FILCH_DETAIL_CHECK_H

#include <filch/detail/record.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are statements and declarators. */
#ifdef FILCH_CHECKED

FILCH_DETAIL_BEGIN_C

/* A spawn that has not been synced, or a group that has not been waited for. */
typedef struct filch_detail_unsynced filch_detail_unsynced;

/* A call into user code, which must sync every spawn and wait for every group that it makes. */
typedef struct filch_detail_open_call {
  uint64_t first_number;         /* Spawns and groups with this number or a higher one were made during the call. */
  void *record;                  /* What the task macros use in place of the user's record. */
  filch_detail_unsynced *synced; /* The spawn that this call syncs, if any. Freed when the call returns. */
} filch_detail_open_call;

/* A site is a static string: a name, a file and a line. */
FILCH_DETAIL_API filch_detail_open_call filch_detail_check_call(void);
FILCH_DETAIL_API filch_detail_open_call filch_detail_check_spawn(const char *site, filch_detail_record *record,
                                                                 size_t size, size_t alignment);
FILCH_DETAIL_API filch_detail_open_call filch_detail_check_sync(const char *site, filch_detail_record *record);
FILCH_DETAIL_API void filch_detail_check_return(const filch_detail_open_call *call);
FILCH_DETAIL_API void filch_detail_check_thread_end(void);

FILCH_DETAIL_API void filch_detail_check_group_init(const char *site, void *group);
FILCH_DETAIL_API void filch_detail_check_group_wait(const void *group);
/* Returns the group. */
FILCH_DETAIL_API void *filch_detail_check_spawn_after(const char *site, void *group);

/* Returns the future. */
FILCH_DETAIL_API void *filch_detail_check_future_use(const char *site, const void *future);
/* Keeps the future allocated, so that its address is not reused, and returns an older one to release; or null. */
FILCH_DETAIL_API void *filch_detail_check_future_release(const char *site, void *future);

FILCH_DETAIL_END_C

#define FILCH_DETAIL_QUOTE_NOW(text) #text
#define FILCH_DETAIL_QUOTE(text) FILCH_DETAIL_QUOTE_NOW(text)
#define FILCH_DETAIL_SITE(name) #name " at " __FILE__ ":" FILCH_DETAIL_QUOTE(__LINE__)
#define FILCH_DETAIL_SITE_ARGUMENT(name) FILCH_DETAIL_SITE(name),
#define FILCH_DETAIL_SITE_PARAMETER const char *filch_site,

#define FILCH_DETAIL_OPEN_CALL(begin) \
  __attribute__((cleanup(filch_detail_check_return), unused)) const filch_detail_open_call filch_open_call = begin;
#define FILCH_DETAIL_USE_STAND_IN(begin) \
  FILCH_DETAIL_OPEN_CALL(begin)          \
  filch_record = FILCH_DETAIL_CONVERT(__typeof__(filch_record), filch_open_call.record);
#define FILCH_DETAIL_CHECK_SPAWN                                                                                  \
  FILCH_DETAIL_USE_STAND_IN(filch_detail_check_spawn(filch_site, &filch_record->filch_head, sizeof *filch_record, \
                                                     __alignof__(*filch_record)))
#define FILCH_DETAIL_CHECK_SYNC \
  FILCH_DETAIL_USE_STAND_IN(filch_detail_check_sync(filch_site, &filch_record->filch_head))

#define FILCH_DETAIL_CHECK_CALL(statement)            \
  do {                                                \
    FILCH_DETAIL_OPEN_CALL(filch_detail_check_call()) \
    statement;                                        \
  } while (0)
#define FILCH_DETAIL_IF_CHECKED(expression) (expression)

#else

#define FILCH_DETAIL_SITE_ARGUMENT(name)
#define FILCH_DETAIL_SITE_PARAMETER
#define FILCH_DETAIL_CHECK_SPAWN
#define FILCH_DETAIL_CHECK_SYNC
#define FILCH_DETAIL_CHECK_CALL(statement) statement
#define FILCH_DETAIL_IF_CHECKED(expression) ((void)0)

#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
