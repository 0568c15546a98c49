/* When profiles and traces start and stop, and where they go. */
#include <errno.h>
#include <fcntl.h>
#include <filch/profile.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/lifecycle/default_runtime.h"
#include "runtime/lifecycle/environment.h"
#include "runtime/observe/check_unsynced.h"
#include "runtime/observe/profile.h"
#include "runtime/observe/threshold.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/program.h"

typedef enum starter { NOBODY, VARIABLE, CODE } starter;

typedef struct recording {
  const uint32_t kind;
  const char *const variable;
  bool (*const begin)(void);
  void (*const end)(FILE *file);
  starter started_by;
  char *path; /* The running recording's file. Both paths are absolute, since the program may change directory. */
  char *variable_path; /* Null if the variable is unset or unusable. */
} recording;

static bool is_forked_child;
static filch_lock lock; /* Guards both recordings. */
static recording profile = {
    FILCH_PROFILING, "FILCH_PROFILE", filch_profile_begin, filch_profile_end, NOBODY, NULL, NULL};
static recording trace = {FILCH_TRACING, "FILCH_TRACE", filch_trace_begin, filch_trace_end, NOBODY, NULL, NULL};

/* ---- Files ---- */

/* Leaves an existing file unchanged, and an absent one absent, in case the recording is never stopped. */
static bool is_writable(const char *path) {
  const int created = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (created >= 0) return close(created) == 0 && unlink(path) == 0;
  struct stat existing;
  if (errno != EEXIST || stat(path, &existing) != 0) return false;
  errno = EISDIR;
  return !S_ISDIR(existing.st_mode) && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0;
}

/* Null, with the cause in errno, if it cannot be written. */
static char *resolve_path(const char *path) { return is_writable(path) ? filch_absolute_path(path) : NULL; }

static void warn_of_file(const recording *self, const char *path) {
  filch_warn_of_variable(self->variable, path, strlen(path), filch_describe_errno(errno).text);
}

/* ---- Under the lock ---- */

static filch_status begin(recording *self, const char *path, starter by) {
  self->path = resolve_path(path);
  if (self->path == NULL) return errno == ENOMEM ? FILCH_NO_MEMORY : FILCH_CANNOT_WRITE;
  if (!filch_watch_process() || !self->begin()) {
    free(self->path);
    return FILCH_NO_MEMORY;
  }
  self->started_by = by;
  atomic_fetch_or_explicit(&filch_recordings, self->kind, memory_order_release); /* Pairs with adding to a trace. */
  return FILCH_OK;
}

static filch_status end(recording *self, bool is_kept) {
  atomic_fetch_and_explicit(&filch_recordings, ~self->kind, memory_order_relaxed);
  FILE *const file = is_kept ? fopen(self->path, "we") : NULL;
  const int cause = errno;
  self->end(file);
  if (file == NULL) errno = cause;
  const bool has_failed = file != NULL ? (ferror(file) | fclose(file)) != 0 : is_kept;
  /* If the path came from the variable, the program is unlikely to check the status, so print a warning too. */
  if (has_failed && self->variable_path != NULL && strcmp(self->path, self->variable_path) == 0) {
    warn_of_file(self, self->path);
  }
  free(self->path);
  self->started_by = NOBODY;
  return has_failed ? FILCH_CANNOT_WRITE : FILCH_OK;
}

static filch_status start_from_code(recording *self, const char *path) {
  if (path == NULL && (self->variable_path == NULL || is_forked_child)) return FILCH_OK;
  if (path == NULL && self->started_by == VARIABLE) (void)end(self, false);
  if (self->started_by != NOBODY) return FILCH_IN_USE;
  return begin(self, path != NULL ? path : self->variable_path, CODE);
}

static filch_status stop_from_code(recording *self, const char *unused) {
  (void)unused;
  return self->started_by == CODE ? end(self, true) : FILCH_OK;
}

static filch_status start_from_variable(recording *self, const char *path) {
  if (path == NULL || path[0] == '\0') return FILCH_OK;
  self->variable_path = resolve_path(path);
  if (self->variable_path == NULL || begin(self, self->variable_path, VARIABLE) != FILCH_OK) warn_of_file(self, path);
  return FILCH_OK;
}

static filch_status stop_for_good(recording *self, const char *unused) {
  (void)unused;
  if (self->started_by != NOBODY) (void)end(self, true);
  free(self->variable_path);
  self->variable_path = NULL;
  return FILCH_OK;
}

/* ---- Entry points ---- */

static filch_status perform(filch_status (*action)(recording *, const char *), recording *self, const char *path) {
  const bool was_working = filch_pause_work();
  filch_errno_guard guard = filch_errno_guard_begin();
  filch_lock_acquire(&lock);
  const filch_status status = action(self, path);
  if (status == FILCH_CANNOT_WRITE) guard.saved_errno = errno;
  filch_lock_release(&lock);
  filch_errno_guard_end(guard);
  filch_resume_work(was_working);
  return status;
}

filch_status filch_profile_start(const char *path) { return perform(start_from_code, &profile, path); }
filch_status filch_profile_stop(void) { return perform(stop_from_code, &profile, NULL); }
filch_status filch_trace_start(const char *path) { return perform(start_from_code, &trace, path); }
filch_status filch_trace_stop(void) { return perform(stop_from_code, &trace, NULL); }

/* These priorities run load() before the program's own constructors, and unload() after its destructors. */
__attribute__((constructor(102))) static void load(void) {
  (void)perform(start_from_variable, &trace, filch_program_variable(trace.variable));
  (void)perform(start_from_variable, &profile, filch_program_variable(profile.variable));
}

__attribute__((destructor(102))) static void unload(void) {
  (void)perform(stop_for_good, &profile, NULL);
  (void)perform(stop_for_good, &trace, NULL);
  filch_thresholds_unload();
}

/* A child ends the recordings without writing them, since the files belong to the parent. */
void filch_observe_fork_in_child(void) {
  atomic_store_explicit(&lock.word, 0, memory_order_relaxed);
  atomic_store_explicit(&filch_recordings, 0, memory_order_relaxed);
  atomic_store_explicit(&filch_profile_id, 0, memory_order_relaxed);
  profile.started_by = trace.started_by = NOBODY;
  is_forked_child = true;
  filch_thread_profiles_forget_after_fork();
  filch_thresholds_after_fork();
  FILCH_DETAIL_IF_CHECKED(filch_check_forget_groups());
  FILCH_DETAIL_IF_CHECKED(filch_check_unlock_futures());
}
