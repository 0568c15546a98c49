/* The checked build's list of the spawns that each thread has yet to sync, and the groups that it has yet to wait for.
 *
 * For each spawn, the deque gets a record on the heap in place of the user's. A thief then never writes to the dead
 * frame of a function that forgot its sync, so the program survives until the mistake is reported. */
#include "runtime/observe/check_unsynced.h"

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/observe/check_report.h"
#include "runtime/platform/lock.h"

/* The stack reserve leaves room to print a report, and for the scheduler's frames between two checks. */
enum { STACK_RESERVE = 16384, GROUP_BUCKETS = 1024 };

struct filch_detail_unsynced {
  filch_detail_unsynced *older, *newer;
  const filch_unsynced_list *owner;
  uint64_t number;
  uint64_t fork_generation;
  const char *site;
  uintptr_t address;          /* Of the user's record or group. */
  void *stand_in;             /* The record on the heap. Null for a group. */
  const filch_member *member; /* Whose deque a spawn went to, if any. */
  filch_detail_unsynced *next_in_bucket;
  _Atomic bool is_waited_for; /* Another thread has waited for the group, and left this entry to its owner. */
};

static _Thread_local filch_unsynced_list thread_list;

static filch_unsynced_list *own_list(void) { return filch_self.unsynced != NULL ? filch_self.unsynced : &thread_list; }

static filch_lock groups_lock;
static filch_detail_unsynced *groups[GROUP_BUCKETS];

/* From its spawn to its sync, a user's record has this function in `run`, and its list entry in `end`. */
static const char *spawned_mark(filch_detail_record *record) {
  (void)record;
  return NULL;
}

static void remove_from_list(filch_detail_unsynced *unsynced) {
  *(unsynced->newer != NULL ? &unsynced->newer->older : &own_list()->newest) = unsynced->older;
  if (unsynced->older != NULL) unsynced->older->newer = unsynced->newer;
}

/* Frees the newest entries if other threads have waited for them. A forked child ignores its parent's entries. */
static const filch_detail_unsynced *newest_unsynced(void) {
  filch_detail_unsynced *unsynced = own_list()->newest;
  /* Pairs with the store in filch_detail_check_group_wait(), after which that thread leaves the entry alone. */
  while (unsynced != NULL && atomic_load_explicit(&unsynced->is_waited_for, memory_order_acquire)) {
    filch_detail_unsynced *const older = unsynced->older;
    remove_from_list(unsynced);
    free(unsynced);
    unsynced = older;
  }
  return unsynced != NULL && unsynced->fork_generation == filch_fork_generation() ? unsynced : NULL;
}

static void report_missing(const filch_detail_unsynced *unsynced) {
  if (unsynced->stand_in != NULL) FILCH_STOP("missing sync: the spawn of %s was never synced", unsynced->site);
  FILCH_STOP("missing wait: the group %s was never waited for", unsynced->site);
}

/* Reports a stack that is nearly full, assuming that the next frame is as large as the last. Also reports an unsynced
 * record that lies in a frame that has returned. Code on a stack that the user made is not checked. */
static void check_stack(const char *site) {
  if (!own_list()->knows_stack) own_list()->stack = filch_stack_of_this_thread();
  own_list()->knows_stack = true;
  const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  const uintptr_t room = frame - (uintptr_t)own_list()->stack.lowest;
  if (room >= own_list()->stack.size) return;
  const uintptr_t last_step = own_list()->last_frame > frame ? own_list()->last_frame - frame : 0;
  own_list()->last_frame = frame;
  if (room < STACK_RESERVE + last_step) {
    FILCH_STOP("stack about to run out: %zu of %zu bytes are left for %s", (size_t)room, own_list()->stack.size, site);
  }
  const filch_detail_unsynced *const unsynced = newest_unsynced();
  if (unsynced != NULL && unsynced->address - (uintptr_t)own_list()->stack.lowest < room)
    report_missing(unsynced); /* Its frame is gone. */
}

static filch_detail_unsynced *add_to_list(const char *site, const void *object) {
  check_stack(site);
  filch_detail_unsynced *const unsynced = malloc(sizeof *unsynced);
  if (unsynced == NULL) FILCH_STOP("out of memory for checking %s", site);
  *unsynced = (filch_detail_unsynced){.older = own_list()->newest,
                                      .owner = own_list(),
                                      .number = own_list()->next_number++,
                                      .fork_generation = filch_fork_generation(),
                                      .site = site,
                                      .address = (uintptr_t)object};
  if (own_list()->newest != NULL) own_list()->newest->newer = unsynced;
  own_list()->newest = unsynced;
  return unsynced;
}

filch_detail_open_call filch_detail_check_call(void) {
  own_list()->open_calls++;
  return (filch_detail_open_call){.first_number = own_list()->next_number};
}

void filch_detail_check_return(const filch_detail_open_call *call) {
  own_list()->open_calls--;
  const filch_detail_unsynced *const unsynced = newest_unsynced();
  if (unsynced != NULL && unsynced->number >= call->first_number) report_missing(unsynced);
  /* The member is noted after the spawn, since a thread gets one only at its first spawn. */
  if (call->record != NULL && call->synced == NULL) own_list()->newest->member = filch_self.member;
  if (call->synced != NULL) free(call->synced->stand_in);
  free(call->synced);
}

/* A task may call exit before its ancestors have reached their syncs, so nothing is reported inside a call. */
void filch_detail_check_thread_end(void) {
  const filch_detail_unsynced *const unsynced = newest_unsynced();
  if (unsynced != NULL && own_list()->open_calls == 0) report_missing(unsynced);
}

/* ---- Spawns ---- */

filch_detail_open_call filch_detail_check_spawn(const char *site, filch_detail_record *record, size_t size,
                                                size_t alignment) {
  filch_detail_unsynced *const unsynced = add_to_list(site, record);
  unsynced->stand_in = aligned_alloc(alignment, size);
  if (unsynced->stand_in == NULL) FILCH_STOP("out of memory for checking %s", site);
  atomic_store_explicit(&record->run, spawned_mark, memory_order_relaxed);
  record->end = (intptr_t)unsynced;
  filch_detail_open_call call = filch_detail_check_call();
  call.record = unsynced->stand_in;
  return call;
}

filch_detail_open_call filch_detail_check_sync(const char *site, filch_detail_record *record) {
  if (atomic_load_explicit(&record->run, memory_order_relaxed) != spawned_mark) {
    FILCH_STOP("double sync: the record of %s has been synced already, or was never spawned", site);
  }
  filch_detail_unsynced *const unsynced = (filch_detail_unsynced *)(intptr_t)record->end;
  if (unsynced->owner != own_list())
    FILCH_STOP("sync from another thread: %s, of the spawn of %s", site, unsynced->site);
  if (unsynced->address != (uintptr_t)record) FILCH_STOP("moved record: %s, of the spawn of %s", site, unsynced->site);
  if (unsynced->fork_generation != filch_fork_generation()) FILCH_STOP("sync of a spawn from before a fork: %s", site);
  if (unsynced->member != NULL && unsynced->member != filch_self.member) {
    FILCH_STOP("sync in another runtime: %s, of the spawn of %s", site, unsynced->site);
  }
  check_stack(site);
  atomic_store_explicit(&record->run, NULL, memory_order_relaxed);
  remove_from_list(unsynced);
  filch_detail_open_call call = filch_detail_check_call();
  call.record = unsynced->stand_in;
  call.synced = unsynced;
  return call;
}

/* ---- Groups, which any thread may wait for ---- */

static filch_detail_unsynced **bucket_of(const void *group) { return &groups[(uintptr_t)group / 16 % GROUP_BUCKETS]; }

void filch_detail_check_group_init(const char *site, void *group) {
  filch_detail_unsynced *const unsynced = add_to_list(site, group);
  filch_lock_acquire(&groups_lock);
  unsynced->next_in_bucket = *bucket_of(group);
  *bucket_of(group) = unsynced;
  filch_lock_release(&groups_lock);
}

void filch_detail_check_group_wait(const void *group) {
  filch_lock_acquire(&groups_lock);
  filch_detail_unsynced **link = bucket_of(group);
  while (*link != NULL && (*link)->address != (uintptr_t)group) link = &(*link)->next_in_bucket;
  filch_detail_unsynced *const unsynced = *link;
  if (unsynced != NULL) *link = unsynced->next_in_bucket;
  filch_lock_release(&groups_lock);
  if (unsynced == NULL) return;
  if (unsynced->owner == own_list()) {
    remove_from_list(unsynced);
    free(unsynced);
  } else {
    atomic_store_explicit(&unsynced->is_waited_for, true, memory_order_release); /* Pairs with newest_unsynced. */
  }
}

void filch_check_forget_groups(void) {
  atomic_store_explicit(&groups_lock.word, 0, memory_order_relaxed);
  for (size_t i = 0; i < GROUP_BUCKETS; i++) groups[i] = NULL;
}
