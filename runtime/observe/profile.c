#include "runtime/observe/profile.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/observe/json.h"
#include "runtime/observe/outline.h"
#include "runtime/observe/thread_profile.h"
#include "runtime/observe/threshold.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/program.h"

enum { PROFILE_VERSION = 1 };

/* One site's totals, summed over all threads. */
typedef struct row {
  struct row *next;
  const filch_site *sample;
  filch_site_totals totals;
} row;

typedef struct summary {
  int64_t id, end_ns;
  int64_t work_ns, correction_ns, longest_strand_ns, unjoined_tasks;
  filch_path longest;
  filch_thread_totals threads;
  row *rows;
} summary;

bool filch_profile_begin(void) {
  atomic_store_explicit(&filch_profile_id, filch_strands_start(), memory_order_relaxed);
  return true;
}

/* ---- Gathering ---- */

/* The last profile in which the number of tasks depended on timing or on the number of workers; and the last in which
 * that was so outside a loop, where even the code that ran serially might not on more workers. */
static _Atomic int64_t demanding_profile_id, asking_profile_id;

static void note_in_profile(_Atomic int64_t *last_id) {
  const int64_t id = atomic_load_explicit(&filch_profile_id, memory_order_relaxed);
  /* Every worker comes here often, so the cache line is written only once for each profile. */
  if (id != 0 && id != atomic_load_explicit(last_id, memory_order_relaxed)) {
    atomic_store_explicit(last_id, id, memory_order_relaxed);
  }
}

void filch_observe_automatic_grain(void) { note_in_profile(&demanding_profile_id); }

void filch_observe_demand(void) {
  note_in_profile(&demanding_profile_id);
  note_in_profile(&asking_profile_id);
}

static bool is_same_site(const filch_site *left, const filch_site *right) {
  return left->key.kind == right->key.kind && left->key.function == right->key.function &&
         strcmp(left->name, right->name) == 0;
}

static void add_site(summary *all, const filch_site *site) {
  row **link = &all->rows;
  while (*link != NULL && !is_same_site((*link)->sample, site)) link = &(*link)->next;
  if (*link == NULL) *link = calloc(1, sizeof **link);
  row *const sum = *link;
  if (sum == NULL) return;
  sum->sample = site;
  sum->totals.count += site->totals.count;
  sum->totals.is_automatic |= site->totals.is_automatic;
  sum->totals.self_ns += site->totals.self_ns;
  for (size_t i = 0; i <= FILCH_SIZE_BOUNDS; i++) sum->totals.histogram[i] += site->totals.histogram[i];
}

/* Under the thread profile's lock. */
static void add_thread_profile(summary *all, filch_thread_profile *thread, int64_t work_ns) {
  const filch_path furthest = filch_join_point_take(&thread->furthest).end;
  if (furthest.ns > all->longest.ns) all->longest = furthest;
  all->work_ns += work_ns;
  all->correction_ns += atomic_load_explicit(&thread->correction_ns, memory_order_relaxed);
  all->longest_strand_ns =
      filch_later(all->longest_strand_ns, atomic_load_explicit(&thread->longest_strand_ns, memory_order_relaxed));
  all->unjoined_tasks += atomic_load_explicit(&thread->unjoined_tasks, memory_order_relaxed);
  all->threads.steals += thread->totals.steals;
  all->threads.steal_cost_ns += thread->totals.steal_cost_ns;
  all->threads.wakeups += thread->totals.wakeups;
  all->threads.wakeup_cost_ns += thread->totals.wakeup_cost_ns;
  for (size_t chain = 0; chain < FILCH_SITE_CHAINS; chain++) {
    for (const filch_site *site = thread->sites[chain]; site != NULL; site = site->next) {
      if (site->totals.count > 0 || site->totals.is_automatic) add_site(all, site);
    }
  }
}

/* ---- Writing ---- */

static void write_number(FILE *file, const char *key, int64_t value) {
  (void)fprintf(file, ",\n\"%s\": %" PRId64, key, value);
}

static void open_item(FILE *file, bool *is_first, const char *name) {
  (void)fputs(*is_first ? "\n  {\"name\": " : ",\n  {\"name\": ", file);
  *is_first = false;
  filch_json_write_text(file, name);
}

/* Each thread's row and its share of the totals come from one reading, so they agree even if it is still at work. */
static void write_workers(FILE *file, summary *all) {
  (void)fputs(",\n\"workers\": [", file);
  bool is_first = true;
  for (filch_thread_profile *thread = filch_newest_thread_profile(); thread != NULL; thread = thread->next) {
    filch_lock_acquire(&thread->lock);
    const bool took_part = thread->profile_id == all->id;
    const int64_t work_ns = atomic_load_explicit(&thread->work_ns, memory_order_relaxed);
    const filch_thread_totals totals = filch_thread_profile_totals_at(thread, all->end_ns);
    if (took_part) add_thread_profile(all, thread, work_ns);
    filch_lock_release(&thread->lock);
    if (!took_part) continue;
    open_item(file, &is_first, thread->name);
    (void)fprintf(file,
                  ", \"working_ns\": %" PRId64 ", \"stealing_ns\": %" PRId64 ", \"asleep_ns\": %" PRId64
                  ", \"steals\": %" PRIu64 "}",
                  work_ns, totals.searching_ns, totals.asleep_ns, totals.steals);
  }
  (void)fputc(']', file);
}

static int64_t mean(int64_t total, uint64_t count) { return count > 0 ? total / (int64_t)count : 0; }

static void write_outline(FILE *file, const summary *all, const filch_outline *outline) {
  const bool has_asked = atomic_load_explicit(&asking_profile_id, memory_order_relaxed) == all->id;
  write_number(file, "least_span_ns", has_asked ? 0 : outline->least_span_ns);
  write_number(file, "interruptions_ns", outline->interruptions_ns);
  write_number(file, "longest_strand_ns", all->longest_strand_ns);
  write_number(file, "regions", outline->regions);
  write_number(file, "broadcasts", outline->broadcasts);
  write_number(file, "gaps", outline->gaps);
  write_number(file, "unjoined_tasks", all->unjoined_tasks);
}

/* A loop outside any task lies on every path, so its interruption comes off the longest. */
static void write_totals(FILE *file, const summary *all) {
  const filch_outline outline = filch_outline_read();
  const int64_t span_ns = filch_later(all->longest.ns - all->id - outline.interruptions_ns, 0);
  const int64_t divisor = filch_later(span_ns, 1);
  write_number(file, "elapsed_ns", all->end_ns - all->id);
  write_number(file, "work_ns", all->work_ns);
  write_number(file, "span_ns", span_ns);
  write_number(file, "parallelism", all->work_ns / divisor);
  (void)fprintf(file, ".%02" PRId64, all->work_ns % divisor * 100 / divisor); /* %f would follow the locale. */
  const bool is_on_demand = atomic_load_explicit(&demanding_profile_id, memory_order_relaxed) == all->id;
  (void)fprintf(file, ",\n\"splits_on_demand\": %s", is_on_demand ? "true" : "false");
  write_number(file, "span_spawns", (int64_t)all->longest.spawns);
  write_number(file, "correction_ns", all->correction_ns);
  write_number(file, "steals", (int64_t)all->threads.steals);
  write_number(file, "steal_ns", mean(all->threads.steal_cost_ns, all->threads.steals));
  write_number(file, "wakeups", (int64_t)all->threads.wakeups);
  write_number(file, "wakeup_ns", mean(all->threads.wakeup_cost_ns, all->threads.wakeups));
  write_outline(file, all, &outline);
}

static void write_sites(FILE *file, const summary *all) {
  (void)fputs(",\n\"histogram_bounds_ns\": [", file);
  for (size_t i = 0; i < FILCH_SIZE_BOUNDS; i++)
    (void)fprintf(file, "%s%" PRId64, i > 0 ? "," : "", filch_size_bound_ns(i));
  (void)fputs("],\n\"sites\": [", file);
  bool is_first = true;
  for (const row *site = all->rows; site != NULL; site = site->next) {
    if (site->totals.count == 0) continue;
    char *const name = filch_site_name(site->sample);
    open_item(file, &is_first, name);
    free(name);
    (void)fprintf(file, ", \"kind\": \"%s\", \"count\": %" PRIu64 ", \"self_ns\": %" PRId64 ", \"histogram\": [",
                  filch_site_kind_name(site->sample->key.kind), site->totals.count, site->totals.self_ns);
    for (size_t i = 0; i <= FILCH_SIZE_BOUNDS; i++) {
      (void)fprintf(file, "%s%" PRIu64, i > 0 ? "," : "", site->totals.histogram[i]);
    }
    (void)fprintf(file, "], \"automatic\": %s}", site->totals.is_automatic ? "true" : "false");
  }
  (void)fputc(']', file);
}

static void write_thresholds(FILE *file) {
  (void)fputs(",\n\"thresholds\": [", file);
  bool is_first = true;
  for (const filch_named_threshold *named = filch_declared_thresholds(); named != NULL; named = named->next) {
    open_item(file, &is_first, named->name);
    (void)fprintf(file, ", \"default\": %zu, \"value\": %zu}", named->default_value, named->value);
  }
  (void)fputc(']', file);
}

void filch_profile_end(FILE *file) {
  summary all = {.id = atomic_exchange_explicit(&filch_profile_id, 0, memory_order_relaxed),
                 .end_ns = filch_clock_ns()};
  all.longest.ns = all.id;
  if (file == NULL) return;
  (void)fprintf(file, "{\"format\": \"filch-profile\",\n\"version\": %d,\n\"program\": ", PROFILE_VERSION);
  filch_json_write_text(file, filch_program_name());
  write_workers(file, &all);
  write_totals(file, &all);
  write_sites(file, &all);
  write_thresholds(file);
  (void)fputs("}\n", file);
  while (all.rows != NULL) {
    row *const written = all.rows;
    all.rows = written->next;
    free(written);
  }
}
