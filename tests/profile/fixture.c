#include "tests/profile/fixture.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>

#include "runtime/platform/clock.h"
#include "tests/support/runtimes.h"

static const int64_t unit_ns = INT64_C(100000000000);
static _Thread_local int64_t worked_ns, away_ns, blocks;
static int64_t stopped_at_ns;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */
int64_t __real_filch_clock_ns(void);
int64_t __wrap_filch_clock_ns(void);
static int64_t real_ns(void) { return stopped_at_ns != 0 ? stopped_at_ns : __real_filch_clock_ns(); }
int64_t __wrap_filch_clock_ns(void) { return real_ns() + worked_ns + away_ns; }

filch_thread_usage __wrap_filch_clock_usage(void);
filch_thread_usage __wrap_filch_clock_usage(void) { return (filch_thread_usage){real_ns() + worked_ns, blocks}; }

/* The kernel knows only the real clock, and would add all that the thread has worked to each timed wait. */
bool __real_filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);
bool __wrap_filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);
bool __wrap_filch_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  if (deadline_ns == FILCH_NEVER_NS) return __real_filch_futex_wait(word, expected, deadline_ns);
  (void)__real_filch_futex_wait(word, expected, deadline_ns - worked_ns - away_ns);
  return __wrap_filch_clock_ns() < deadline_ns;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming) */

void work_for(int64_t units) { worked_ns += units * unit_ns; }

void stop_real_time(void) { stopped_at_ns = __real_filch_clock_ns(); }
void work_for_ns(int64_t ns) { worked_ns += ns; }

void leave_cpu_for(int64_t units, bool is_blocked) {
  away_ns += units * unit_ns;
  blocks += is_blocked;
}

int64_t number_at(json_object *object, const char *key) {
  json_object *const number = json_object_object_get(object, key);
  cr_assert(json_object_is_type(number, json_type_int), "%s is not a whole number", key);
  return json_object_get_int64(number);
}

int64_t units_at(json_object *object, const char *key) { return (number_at(object, key) + unit_ns / 2) / unit_ns; }

const char *scratch_path(void) {
  static char path[40];
  if (path[0] == '\0') (void)snprintf(path, sizeof path, "/proc/self/fd/%d", memfd_create("recording", 0));
  return path;
}

json_object *read_scratch(void) {
  json_object *const recording = json_object_from_file(scratch_path());
  cr_assert_not_null(recording, "%s", json_util_get_last_err());
  return recording;
}

json_object *profile_on_workers(size_t workers, filch_function function, void *context) {
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  (void)run_on_workers(workers, function, context);
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
  return read_scratch();
}

json_object *find_named(json_object *parent, const char *list, const char *name) {
  json_object *const items = json_object_object_get(parent, list);
  for (size_t i = 0; i < json_object_array_length(items); i++) {
    json_object *const item = json_object_array_get_idx(items, i);
    if (strcmp(json_object_get_string(json_object_object_get(item, "name")), name) == 0) return item;
  }
  return NULL;
}
