#include "runtime/observe/thread_profile.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/platform/process.h"
#include "runtime/platform/symbols.h"
#include "runtime/platform/thread_local.h"
#include "runtime/scheduler/self.h"

_Atomic int64_t filch_profile_id;

static filch_lock list_lock;
static filch_thread_profile *newest_thread_profile; /* Under the lock. */
static FILCH_THREAD_LOCAL filch_thread_profile *own_thread_profile;

/* ---- Ownership ---- */

static filch_thread_profile *take_thread_profile(const char *name) {
  filch_thread_profile *thread = newest_thread_profile;
  while (thread != NULL && (thread->is_taken || strcmp(thread->name, name) != 0)) thread = thread->next;
  if (thread == NULL) {
    thread = calloc(1, sizeof *thread);
    if (thread == NULL) return NULL;
    thread->next = newest_thread_profile;
    thread->number = newest_thread_profile != NULL ? newest_thread_profile->number + 1 : 1;
    (void)snprintf(thread->name, sizeof thread->name, "%s", name);
    newest_thread_profile = thread;
  }
  thread->is_taken = true;
  thread->root = (filch_frame){0};
  return thread;
}

__attribute__((noinline)) static void claim_thread_profile(void) {
  const filch_member *const member = filch_self.member;
  char name[sizeof own_thread_profile->name];
  if (filch_self.stands_for != NULL) {
    (void)snprintf(name, sizeof name, "fibers %" PRIu32, filch_self.stands_for->worker_index);
  } else if (member != NULL && !member->is_caller) {
    (void)snprintf(name, sizeof name, "worker %" PRIu32, member->worker_index);
  } else {
    (void)snprintf(name, sizeof name, "%s", filch_process_is_main_thread() ? "main" : "caller");
    (void)filch_process_watch_thread();
  }
  filch_lock_acquire(&list_lock);
  own_thread_profile = take_thread_profile(name);
  filch_lock_release(&list_lock);
}

__attribute__((noinline)) static void reset_totals(filch_thread_profile *thread, int64_t profile_id) {
  filch_lock_acquire(&thread->lock);
  thread->profile_id = profile_id;
  thread->totals = (filch_thread_totals){0};
  atomic_store_explicit(&thread->work_ns, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->correction_ns, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->longest_strand_ns, 0, memory_order_relaxed);
  atomic_store_explicit(&thread->unjoined_tasks, 0, memory_order_relaxed);
  for (size_t chain = 0; chain < FILCH_SITE_CHAINS; chain++) {
    for (filch_site *site = thread->sites[chain]; site != NULL; site = site->next)
      site->totals = (filch_site_totals){0};
  }
  filch_lock_release(&thread->lock);
}

filch_thread_profile *filch_own_thread_profile(void) {
  if (own_thread_profile == NULL) claim_thread_profile();
  const int64_t profile_id = atomic_load_explicit(&filch_profile_id, memory_order_relaxed);
  if (own_thread_profile != NULL && profile_id > own_thread_profile->profile_id)
    reset_totals(own_thread_profile, profile_id);
  return own_thread_profile;
}

void filch_observe_thread_exit(void) {
  if (own_thread_profile == NULL) return;
  filch_observe_activity(FILCH_BUSY);
  filch_lock_acquire(&list_lock);
  own_thread_profile->is_taken = false;
  filch_lock_release(&list_lock);
  own_thread_profile = NULL;
}

filch_thread_profile *filch_newest_thread_profile(void) {
  filch_lock_acquire(&list_lock);
  filch_thread_profile *const newest = newest_thread_profile;
  filch_lock_release(&list_lock);
  return newest;
}

void filch_thread_profiles_forget_after_fork(void) {
  atomic_store_explicit(&list_lock.word, 0, memory_order_relaxed);
  for (filch_thread_profile *thread = newest_thread_profile; thread != NULL; thread = thread->next) {
    atomic_store_explicit(&thread->lock.word, 0, memory_order_relaxed);
    thread->activity = FILCH_BUSY;
    thread->is_taken = thread == own_thread_profile;
  }
}

/* ---- Totals ---- */

int64_t filch_size_bound_ns(size_t index) {
  static const int64_t first_bounds[] = {10, 20, 50};
  int64_t bound = first_bounds[index % 3];
  for (size_t decade = 0; decade < index / 3; decade++) bound *= 10;
  return bound;
}

static size_t bucket_of(int64_t size_ns) {
  size_t bucket = 0;
  for (; size_ns >= 100; size_ns /= 10) bucket += 3;
  bucket += (size_t)(size_ns >= 10) + (size_t)(size_ns >= 20) + (size_t)(size_ns >= 50);
  return bucket < FILCH_SIZE_BOUNDS ? bucket : FILCH_SIZE_BOUNDS;
}

filch_site *filch_thread_profile_site(filch_thread_profile *thread, filch_site_key key) {
  const uint64_t hash = ((uintptr_t)key.name ^ key.function) * UINT64_C(0x9e3779b97f4a7c15);
  filch_site **const chain = &thread->sites[(hash >> 32) % FILCH_SITE_CHAINS];
  for (filch_site *site = *chain; site != NULL; site = site->next) {
    if (site->key.name == key.name && site->key.function == key.function && site->key.kind == key.kind) return site;
  }
  const char *const name = key.name != NULL ? key.name : "";
  const size_t name_size = strlen(name) + 1;
  filch_site *const site = calloc(1, sizeof *site + name_size);
  if (site == NULL) return NULL;
  site->next = *chain;
  site->key = key;
  memcpy(site->name, name, name_size);
  *chain = site;
  return site;
}

void filch_thread_profile_count(filch_thread_profile *thread, filch_site_key key, int64_t self_ns, int64_t whole_ns) {
  filch_lock_acquire(&thread->lock);
  filch_site *const site = filch_thread_profile_site(thread, key);
  if (site != NULL) {
    site->totals.count++;
    site->totals.self_ns += self_ns;
    site->totals.histogram[bucket_of(whole_ns)]++;
  }
  filch_lock_release(&thread->lock);
}

void filch_mark_site_automatic(filch_site_key key) {
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL) return;
  filch_lock_acquire(&thread->lock);
  filch_site *const site = filch_thread_profile_site(thread, key);
  if (site != NULL) site->totals.is_automatic = true;
  filch_lock_release(&thread->lock);
}

filch_thread_totals filch_thread_profile_totals_at(const filch_thread_profile *thread, int64_t now_ns) {
  filch_thread_totals totals = thread->totals;
  const int64_t since_ns = filch_later(thread->activity_since_ns, thread->profile_id);
  if (thread->activity == FILCH_SEARCHING) totals.searching_ns += filch_later(now_ns, since_ns) - since_ns;
  if (thread->activity == FILCH_ASLEEP) totals.asleep_ns += filch_later(now_ns, since_ns) - since_ns;
  return totals;
}

/* ---- Names ---- */

char *filch_site_name(const filch_site *site) {
  return site->key.name != NULL ? strdup(site->name) : filch_function_name(site->key.function);
}

const char *filch_site_kind_name(filch_site_kind kind) {
  static const char *const names[] = {[FILCH_SITE_TASK] = "task",
                                      [FILCH_SITE_LOOP] = "loop",
                                      [FILCH_SITE_MERGE] = "merge",
                                      [FILCH_SITE_GROUP] = "group",
                                      [FILCH_SITE_JOB] = "job"};
  return names[kind];
}
