#include "runtime/observe/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/observe/json.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/program.h"

/* Written only while the trace's bit in filch_recordings is clear. */
static filch_trace_event *events;
static int64_t trace_start_ns;

static _Atomic uint64_t claimed_events; /* Events beyond the capacity are counted, and dropped. */
static _Atomic int64_t full_at_ns;

/* ---- Recording ---- */

static void note_own_thread(void) {
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL || atomic_load_explicit(&thread->traced_since_ns, memory_order_relaxed) != 0) return;
  atomic_store_explicit(&thread->traced_since_ns, filch_clock_ns(), memory_order_relaxed);
}

void filch_trace_note_thread(void) {
  if (filch_is_recording(FILCH_TRACING)) note_own_thread();
}

bool filch_trace_begin(void) {
  events = malloc(FILCH_TRACE_CAPACITY * sizeof *events);
  atomic_store_explicit(&claimed_events, 0, memory_order_relaxed);
  for (filch_thread_profile *thread = filch_newest_thread_profile(); thread != NULL; thread = thread->next) {
    atomic_store_explicit(&thread->traced_since_ns, 0, memory_order_relaxed);
  }
  trace_start_ns = filch_clock_ns();
  note_own_thread();
  return events != NULL;
}

static void append(const filch_thread_profile *thread, filch_trace_event event) {
  const uint64_t index = atomic_fetch_add_explicit(&claimed_events, 1, memory_order_relaxed);
  event.start_ns = filch_later(event.start_ns, trace_start_ns);
  event.end_ns = filch_later(event.end_ns, trace_start_ns);
  event.thread = thread->number;
  if (index < FILCH_TRACE_CAPACITY) events[index] = event;
  if (index == FILCH_TRACE_CAPACITY) atomic_store_explicit(&full_at_ns, event.end_ns, memory_order_relaxed);
}

void filch_trace_add(const filch_thread_profile *thread, filch_trace_event event) {
  /* Pairs with the setting of the bit, so that this thread sees the buffer. */
  if (atomic_load_explicit(&filch_recordings, memory_order_acquire) & FILCH_TRACING) append(thread, event);
}

void filch_trace_job(uintptr_t job, int64_t start_ns) {
  filch_thread_profile *const thread = filch_is_recording(FILCH_TRACING) ? filch_own_thread_profile() : NULL;
  if (thread == NULL) return;
  filch_lock_acquire(&thread->lock);
  const filch_site *const site =
      filch_thread_profile_site(thread, (filch_site_key){.kind = FILCH_SITE_JOB, .function = job});
  if (site != NULL) filch_trace_add(thread, (filch_trace_event){start_ns, filch_clock_ns(), site, 0, 0});
  filch_lock_release(&thread->lock);
}

/* Taking each lock also waits for the events that were being added. */
static void add_unfinished_sleeps(void) {
  const int64_t now_ns = filch_clock_ns();
  for (filch_thread_profile *thread = filch_newest_thread_profile(); thread != NULL; thread = thread->next) {
    filch_lock_acquire(&thread->lock);
    if (thread->activity == FILCH_ASLEEP) {
      append(thread, (filch_trace_event){.start_ns = thread->activity_since_ns, .end_ns = now_ns});
    }
    filch_lock_release(&thread->lock);
  }
}

/* ---- Writing ---- */

/* The format counts microseconds. Integers keep the locale's decimal sign out. */
static void write_time(FILE *file, const char *key, int64_t time_ns) {
  (void)fprintf(file, ",\"%s\":%" PRId64 ".%03" PRId64, key, time_ns / 1000, time_ns % 1000);
}

static void open_event(FILE *file, const char *name, char phase, uint32_t thread) {
  (void)fputs(",\n{\"name\":", file);
  filch_json_write_text(file, name);
  (void)fprintf(file, ",\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRIu32, phase, (int)getpid(), thread);
}

static void write_event(FILE *file, const filch_trace_event *event, const char *name) {
  const bool is_stolen = event->site != NULL && event->site->key.kind != FILCH_SITE_JOB;
  const char *const other_category = event->site != NULL ? "job" : "sleep";
  open_event(file, name, 'X', event->thread);
  write_time(file, "ts", event->start_ns - trace_start_ns);
  write_time(file, "dur", event->end_ns - event->start_ns);
  (void)fprintf(file, ",\"cat\":\"%s\"}", is_stolen ? "stolen task" : other_category);
  if (!is_stolen) return;
  open_event(file, "steal", 'i', event->thread);
  write_time(file, "ts", event->start_ns - trace_start_ns);
  (void)fputs(",\"cat\":\"steal\",\"s\":\"t\",\"args\":{\"from\":", file);
  if (event->victim == 0) {
    (void)fputs("\"caller\"}}", file);
  } else {
    (void)fprintf(file, "\"worker %" PRIu32 "\"}}", event->victim);
  }
}

static int by_site(const void *left, const void *right) {
  const filch_trace_event *const a = left;
  const filch_trace_event *const b = right;
  if (a->site != b->site) return (uintptr_t)a->site < (uintptr_t)b->site ? -1 : 1;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* Viewers sort events by time, so they can be written in order of site, and each name is looked up only once. */
static void write_events(FILE *file, size_t count) {
  qsort(events, count, sizeof *events, by_site);
  for (size_t i = 0; i < count;) {
    const filch_site *const site = events[i].site;
    char *const name = site != NULL ? filch_site_name(site) : NULL;
    for (; i < count && events[i].site == site; i++) write_event(file, &events[i], site != NULL ? name : "asleep");
    free(name);
  }
}

static void write_label(FILE *file, const char *what, uint32_t thread, const char *label) {
  open_event(file, what, 'M', thread);
  (void)fputs(",\"args\":{\"name\":", file);
  filch_json_write_text(file, label);
  (void)fputs("}}", file);
}

/* A viewer may hide a row that has no event, so each starts with a mark. */
static void write_row(FILE *file, const filch_thread_profile *thread) {
  write_label(file, "thread_name", thread->number, thread->name);
  const int64_t since_ns = atomic_load_explicit(&thread->traced_since_ns, memory_order_relaxed);
  if (since_ns == 0) return;
  open_event(file, "first seen", 'i', thread->number);
  write_time(file, "ts", filch_later(since_ns - trace_start_ns, 0));
  (void)fputs(",\"cat\":\"thread\",\"s\":\"t\"}", file);
}

static void write_trace(FILE *file) {
  const uint64_t claimed = atomic_load_explicit(&claimed_events, memory_order_relaxed);
  const uint64_t dropped = claimed > FILCH_TRACE_CAPACITY ? claimed - FILCH_TRACE_CAPACITY : 0;
  (void)fprintf(file,
                "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_events\":%" PRIu64
                "},\"traceEvents\":[\n"
                "{\"name\":\"process_sort_index\",\"ph\":\"M\",\"pid\":%d,\"args\":{\"sort_index\":0}}",
                dropped, (int)getpid());
  write_label(file, "process_name", 0, filch_program_name());
  for (const filch_thread_profile *thread = filch_newest_thread_profile(); thread != NULL; thread = thread->next) {
    write_row(file, thread);
  }
  write_events(file, (size_t)(claimed - dropped));
  if (dropped > 0) {
    char notice[80];
    (void)snprintf(notice, sizeof notice, "the trace is full: %" PRIu64 " later events were dropped", dropped);
    open_event(file, notice, 'i', 0);
    write_time(file, "ts", atomic_load_explicit(&full_at_ns, memory_order_relaxed) - trace_start_ns);
    (void)fputs(",\"s\":\"g\"}", file);
  }
  (void)fputs("\n]}\n", file);
}

void filch_trace_end(FILE *file) {
  add_unfinished_sleeps();
  if (file != NULL) write_trace(file);
  free(events);
  events = NULL;
}
