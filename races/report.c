#include "races/report.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "races/history.h"
#include "races/order.h"
#include "races/process.h"
#include "races/source_lines.h"

enum { MOST_PRINTED_BRANCHES = 4 };

static _Atomic size_t race_count;
static uint32_t fork_count;
static table reported_lines; /* Under the lock of stderr. */

size_t filch_race_count(void) { return atomic_load(&race_count); }

void filch_race_forget_reports(void) {
  atomic_store(&race_count, 0);
  reported_lines = (table){0};
  fork_count++;
}

/* ---- Naming work ---- */

static void print_function(const char *article, uintptr_t function) {
  const source_line *const line = filch_race_source_of(function);
  const char *const name = line->function[0] != '\0' ? line->function : line->place;
  fprintf(stderr, "%s %.*s", article, (int)(name[0] == '(' ? strlen(name) : strcspn(name, "(")), name);
}

static void print_index(const axis *indices, uint64_t offset) {
  const uint64_t index = indices->first + offset;
  if (indices->is_signed) {
    fprintf(stderr, "%" PRId64, (int64_t)index);
  } else {
    fprintf(stderr, "%" PRIu64, index);
  }
}

static void print_chunk(const axis *indices, uint64_t number, const char *one, const char *several) {
  const uint64_t offset = number * indices->grain;
  const uint64_t length = smaller(indices->grain, indices->count - offset);
  fprintf(stderr, "%s ", length > 1 ? several : one);
  print_index(indices, offset);
  if (length <= 1) return;
  fputs(" to ", stderr);
  print_index(indices, offset + length - 1);
}

/* The task or the part of a loop that holds the strand. */
static void print_work(const char *preposition, const fork_site *origin, const loop *around, strand part) {
  fprintf(stderr, "    %s ", preposition);
  const uint64_t number = around != NULL ? filch_race_set_rank(&around->counted, part) - 1 : 0;
  const char *relation = " of the loop";
  if (origin->kind == FORK_NONE) {
    fputs("code outside any task\n", stderr);
    return;
  }
  if (around == NULL) {
    print_function("the task", origin->function);
    relation = origin->kind == FORK_SPAWN ? ", spawned" : ", added to a group";
  } else if (origin->kind == FORK_JOIN) {
    fputs(number == 0 ? "the first function" : "the second function", stderr);
    relation = " of filch_join";
  } else if (origin->kind == FORK_TILES) {
    const uint64_t width = (around->columns.count - 1) / around->columns.grain + 1;
    print_chunk(&around->indices, number / width, "row", "rows");
    print_chunk(&around->columns, number % width, ", column", ", columns");
  } else if (origin->kind == FORK_SORT) {
    fprintf(stderr, "comparison %" PRIu64, number);
    relation = " of the sort";
  } else if (origin->kind == FORK_PIPELINE) {
    fprintf(stderr, "item %" PRIu64, number);
    relation = " of the pipeline";
  } else {
    print_chunk(&around->indices, number, "index", "indices");
  }
  fprintf(stderr, "%s at %s\n", relation, filch_race_source_of(origin->caller)->place);
}

static void print_branches(const branch *innermost) {
  const branch *each = innermost;
  print_work("by", each->site, each->loop, each->start);
  for (size_t count = 1; (each = each->outer) != NULL && each->outer != NULL; count++) {
    if (count == MOST_PRINTED_BRANCHES) {
      fputs("    in ...\n", stderr);
      return;
    }
    print_work("in", each->site, each->loop, each->start);
  }
}

static void print_cause(const fork_site *origin) {
  static const char *const names[] = {[FORK_NONE] = "the call",
                                      [FORK_JOIN] = "filch_join",
                                      [FORK_SPAWN] = "the spawn of",
                                      [FORK_GROUP_TASK] = "the group's spawn of",
                                      [FORK_DEPENDENT_TASK] = "the dependent spawn of",
                                      [FORK_LOOP] = "the loop",
                                      [FORK_TILES] = "the loop",
                                      [FORK_SORT] = "the sort",
                                      [FORK_PIPELINE] = "the pipeline"};
  fputs("  made parallel by ", stderr);
  if (origin->function != 0) {
    print_function(names[origin->kind], origin->function);
  } else {
    fputs(names[origin->kind], stderr);
  }
  fprintf(stderr, " at %s\n", filch_race_source_of(origin->caller)->place);
}

/* ---- Reports ---- */

static void print_access(const source_line *line, access_kind kind, bool is_write) {
  const char *const action = is_write ? "write" : "read";
  fprintf(stderr, "  %s%s at %s%s%s\n", kind == ACCESS_ATOMIC ? "atomic " : "", kind == ACCESS_FREE ? "free" : action,
          line->place, line->function[0] != '\0' ? " in " : "", line->function);
}

static uint64_t hash_of_text(const char *text) {
  uint64_t hash = 0;
  for (; *text != '\0'; text++) {
    hash = (hash + (unsigned char)*text) * UINT64_C(0x9e3779b97f4a7c15);
    hash ^= hash >> 29;
  }
  return hash;
}

/* False if the table has the key already. */
static bool add_key(table *keys, uint64_t key) {
  return table_find(keys, key) == NULL && filch_race_table_add(keys, key, sizeof(table_entry)) != NULL;
}

static void report(const checker *self, const memory_access *access, const site *where, strand past, bool was_write) {
  const source_line *const earlier = filch_race_source_of(where->entry.key);
  const source_line *const later = filch_race_source_of_running(access->caller);
  provenance work = filch_race_provenance_of(self, past);
  /* The earlier access's callers are gone. One call of a template has many lines, so its task or loop stands for it. */
  const uint64_t earlier_key =
      earlier->is_in_system_header ? hash_of(work.site != NULL ? work.site->caller : 0) : hash_of_text(earlier->place);
  if (!add_key(&reported_lines, earlier_key + hash_of_text(later->place))) return;
  atomic_fetch_add(&race_count, 1);
  fputs("filch: data race\n", stderr);
  print_access(earlier, where->kind, was_write);
  if (work.site != NULL) {
    print_work("by", work.site, work.loop, past);
  } else { /* The running code is part of a task that was put off, and the earlier access came after its spawn. */
    print_branches(work.branch);
    const branch *task = self->branch;
    while (task->outer != NULL && task->outer != work.branch) task = task->outer;
    work.site = task->site;
  }
  print_access(later, access->kind, access->is_write);
  print_branches(self->branch);
  print_cause(work.site);
}

/* Whether a real run might have given the two accesses different memory. */
static bool may_differ_in_real_run(const checker *self, const memory_access *access, const site *where, stamp earlier) {
  /* Another thread may have allocated the freed block, and sent it here. */
  if (where->kind == ACCESS_FREE && time_of(earlier) <= self->foreign_acquire_time) return true;
  const bool is_static = access->address >= (uintptr_t)__executable_start && access->address < (uintptr_t)_end;
  return self->branch->uses_thread_memory && !is_static;
}

void filch_race_conflict(checker *self, const memory_access *access, stamp earlier, bool was_write) {
  const site *const where = self->numbered_sites[site_number_of(earlier)];
  if (where->kind == ACCESS_ATOMIC && access->kind == ACCESS_ATOMIC) return;
  if (may_differ_in_real_run(self, access, where, earlier)) return;
  if (filch_race_acquire_abandoned_groups(self) && happens_before_now(self, earlier)) return;
  if (self->fork_count != fork_count) self->reported_pairs = (table){0};
  self->fork_count = fork_count;
  /* The same two instructions of a template may serve other lines of the program in another loop or task. */
  const uint64_t pair =
      access->caller * MOST_SITES + site_number_of(earlier) + (hash_of(self->branch->site->caller) << 32);
  if (table_find(&self->reported_pairs, pair) != NULL || filch_race_notice_late_thread_local(self, access)) return;
  (void)add_key(&self->reported_pairs, pair);

  timeline *const own = self->timeline;
  const int saved_errno = errno;
  int cancel_state = 0;
  (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  own->checker = own->watching = NULL; /* What the report allocates must not disturb the cells in use. */
  flockfile(stderr);
  report(self, access, where, time_of(earlier) - self->origin, was_write);
  fflush(stderr);
  funlockfile(stderr);
  own->checker = own->watching = self;
  (void)pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
}
