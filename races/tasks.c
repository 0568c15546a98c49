/* Spawn and sync. A task runs at its spawn; or, if the spawner holds a lock that the task might need, at its sync. */
#include <filch/detail/races.h>
#include <filch/detail/record.h>

#include "races/history.h"
#include "races/order.h"

/* From the spawn to the sync, the record's `end` points to this. */
typedef struct unsynced {
  checker *checker;
  fork_site site;
  strand start;     /* 0 until the task has run. */
  strand_set known; /* At the spawn; and once the task has run, at its end. */
} unsynced;

static void run(unsynced *task, filch_detail_record *record, const strand_set *after) {
  branch child;
  filch_race_begin_branch(task->checker, &child, &task->site, after);
  if (after != NULL) set_drop(after);
  (void)((filch_detail_runner)task->site.function)(record);
  filch_race_end_branch(task->checker, &child);
  task->start = child.start;
  task->known = child.known;
}

void filch_detail_races_spawn(void *record, uintptr_t runner) {
  timeline *const own = own_timeline();
  checker *const self = filch_race_open(own);
  unsynced *const task = allocate(sizeof *task);
  task->checker = self;
  task->site = (fork_site){FORK_SPAWN, CALLER, runner};
  ((filch_detail_record *)record)->end = (int64_t)(uintptr_t)task;
  if (own->held_locks > 0) {
    task->start = 0;
    set_copy(&task->known, &self->branch->known);
    filch_race_publish(self);
    return;
  }
  run(task, record, NULL);
  filch_race_add_span(&self->spawns, (span){.start = task->start, .end = current_strand(self), .site = task->site});
  start_strand(self);
}

/* Any order of syncs takes linear time in all. */
static void remove_span(span_list *list, strand start) {
  if (list->spans[list->count - 1].start == start) {
    list->count--;
  } else {
    filch_race_span_of(list, start)->is_synced = true;
    list->synced_count++;
  }
  for (; list->count > 0 && list->spans[list->count - 1].is_synced; list->count--) list->synced_count--;
  if (2 * list->synced_count <= list->count) return;
  size_t kept = 0;
  for (size_t i = 0; i < list->count; i++) {
    if (!list->spans[i].is_synced) list->spans[kept++] = list->spans[i];
  }
  list->count = kept;
  list->synced_count = 0;
}

void filch_detail_races_sync(void *record) {
  filch_detail_record *const head = record;
  if (head->end == FILCH_DETAIL_RAN_EARLY) return;
  unsynced *const task = (unsynced *)(uintptr_t)head->end;
  head->end = FILCH_DETAIL_RAN_EARLY;
  checker *const self = own_checker();
  if (self == NULL || self != task->checker)
    filch_race_stop("a spawn was synced by another thread; the checked build names it");
  if (task->start != 0) {
    remove_span(&self->spawns, task->start);
  } else {
    run(task, head, &task->known);
    start_strand(self);
  }
  set_join(&self->branch->known, &task->known);
  set_drop(&task->known);
  deallocate(task);
  filch_race_close(self);
}
