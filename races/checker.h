/* The finder runs all the parallel work of a thread on that thread, one branch inside another, and tracks which earlier
 * strands are ordered before the running one. An access races with each conflicting one that is not.
 *
 * A thread has a checker only while it has parallel work open, so its other code is not checked and costs little. No
 * two threads share a checker, and accesses by different threads are never compared. A fiber counts as a thread. */
#ifndef FILCH_RACES_CHECKER_H
#define FILCH_RACES_CHECKER_H

#include <stdatomic.h>

#include "races/shadow.h"

typedef enum fork_kind {
  FORK_NONE,
  FORK_SPAWN,
  FORK_JOIN,
  FORK_GROUP_TASK,
  FORK_DEPENDENT_TASK,
  FORK_LOOP,
  FORK_TILES,
  FORK_SORT,
  FORK_PIPELINE
} fork_kind;

/* A call that starts parallel work. */
typedef struct fork_site {
  fork_kind kind;
  uintptr_t caller;
  uintptr_t function; /* A task's. */
} fork_site;

/* How a report numbers a loop's branches: `count` indices from `first`, in chunks of `grain`. */
typedef struct axis {
  uint64_t first, count, grain;
  bool is_signed;
} axis;

/* Anything whose branches all end before its caller goes on. */
typedef struct loop {
  struct checker *checker;
  fork_site site;
  axis indices, columns; /* Only tiles have columns. */
  bool is_chained;       /* A branch may be ordered after an earlier one without being ordered after those between. */
  strand start;
  strand_set counted; /* The first strand of each branch that has a number. */
  strand_set ended;   /* What the caller learns at the end. */
} loop;

enum { NO_WORKER = -1 };

/* A running task, or call of a loop's body. It must lie on the stack, above the user's frames. */
typedef struct branch {
  struct branch *outer;
  strand_set known; /* The strands that happen before the running one, and that one. */
  strand start;
  strand after_fork;  /* For a task, the first strand after its spawn: `start`, unless it was put off. */
  strand unit_start;  /* Nothing can wait for a strand from here on without waiting for this branch too. */
  strand peers_start; /* From here to `start` lie earlier indices, which only a release can order before this one. */
  const fork_site *site;
  const loop *loop;
  uint64_t held_workers; /* See workers.c. */
  int32_t worker;
  bool uses_thread_memory; /* It has loaded a pointer from a thread-local variable. */
} branch;

/* The strands of a task that has ended, and that nothing has waited for yet. */
typedef struct span {
  strand start, end;
  fork_site site;
  bool is_synced;
} span;

/* Disjoint, and in order. */
typedef struct span_list {
  span *spans;
  size_t count, capacity, synced_count;
} span_list;

/* The part of a group that belongs to its creator's checker. */
typedef struct open_group {
  struct open_group *next;
  span_list tasks;
  strand_set ended;
  table dependencies;
  _Atomic bool is_abandoned; /* Another thread has waited for it. */
} open_group;

typedef enum access_kind { ACCESS_PLAIN, ACCESS_ATOMIC, ACCESS_FREE } access_kind;

/* An instruction that accesses memory. */
typedef struct site {
  table_entry entry; /* The key is its address. */
  stamp number_bits;
  access_kind kind;
  /* What its last read did to a cell's list. The next cell of an array usually has the same list. */
  uint64_t read_time;
  reader_list before, after;
} site;

typedef struct extent {
  uintptr_t address;
  size_t size;
} extent;

enum { VIRTUAL_WORKERS = 61, RECENT_COUNT = 1024 };

typedef struct checker {
  /* A strand's time is its number plus `origin`. Earlier times come from parallel work that has all ended. */
  uint64_t origin, time;
  branch *branch;
  uintptr_t lowest_stack_use; /* The stack's cells are empty below it. */
  extent loop_frame;          /* The arguments of the innermost typed loop, which are only ever read. */
  page *recent_pages[RECENT_COUNT];
  site *recent_sites[RECENT_COUNT];
  shadow shadow;
  table sites;
  site **numbered_sites;
  size_t site_capacity;

  struct timeline *timeline;
  size_t open_count; /* Of unsynced spawns, loops and groups. */
  branch root;
  span_list spawns;
  open_group *groups;
  table reported_pairs; /* Of instructions, in the process that had this `fork_count`. */
  uint32_t fork_count;

  /* See order.c. */
  bool has_released;
  strand_set released, fenced, recently_released, long_released;
  uint64_t epoch, first_epoch;
  uint64_t epoch_time, foreign_acquire_time;

  /* See workers.c. */
  uint64_t used_workers;
  uint32_t last_worker;
  struct worker_history *worker_histories;
  uint64_t last_holder_time, last_holder_seen; /* An earlier time that shared a worker with this later one. */

  struct checker *next_spare;
} checker;

enum { MOST_READ_LOCKS = 16 };

/* A thread or a fiber. */
typedef struct timeline {
  checker *watching; /* The checker, unless accesses are hidden. */
  checker *checker;
  uint32_t id;
  uint32_t hidden_depth;
  uint32_t held_locks;
  uint32_t read_lock_count;
  const void *read_locks[MOST_READ_LOCKS];
  uintptr_t deleter; /* While operator delete runs, where it was called from. */
  bool is_main, has_asked_for_worker;
  uint32_t explicit_runtime_depth;
  struct group *enclosing_group;
  uint32_t group_nesting; /* How many group tasks are on the stack since the innermost wait. */
} timeline;

/* Null until the thread first needs one. */
extern _Thread_local timeline *filch_race_timeline __attribute__((tls_model("initial-exec")));

timeline *filch_race_start_timeline(void);

static inline timeline *own_timeline(void) {
  return filch_race_timeline != NULL ? filch_race_timeline : filch_race_start_timeline();
}

static inline checker *own_checker(void) { return filch_race_timeline != NULL ? filch_race_timeline->checker : NULL; }

static inline checker *watching_checker(void) {
  return filch_race_timeline != NULL ? filch_race_timeline->watching : NULL;
}

/* While the depth is above zero, accesses are not the program's. */
static inline void set_hidden_depth(timeline *self, uint32_t depth) {
  self->hidden_depth = depth;
  self->watching = depth == 0 ? self->checker : NULL;
}

static inline void hide(timeline *self) { set_hidden_depth(self, self->hidden_depth + 1); }
static inline void show(timeline *self) { set_hidden_depth(self, self->hidden_depth - 1); }

static inline strand current_strand(const checker *self) { return self->time - self->origin; }

static inline bool happens_before_now(const checker *self, stamp access) {
  const uint64_t time = time_of(access);
  return time < self->origin || time == self->time || set_has(&self->branch->known, time - self->origin);
}

static inline void start_strand(checker *self) {
  self->time++;
  set_add(&self->branch->known, current_strand(self));
}

static inline void forget(checker *self, const void *address, size_t size) {
  if (self != NULL) filch_race_forget(&self->shadow, (uintptr_t)address, size);
}

/* Each piece of parallel work is opened, and is closed once it has been waited for. */
checker *filch_race_open(timeline *owner);
void filch_race_close(checker *self);

/* The branch comes after the running one's code so far; or, if `after` is not null, after those strands alone. */
void filch_race_begin_branch(checker *self, branch *child, const fork_site *origin, const strand_set *after);

/* Leaves `known` for the caller to drop. Unless another branch begins first, the outer one must then start a strand.
 */
void filch_race_end_branch(checker *self, branch *child);

#endif
