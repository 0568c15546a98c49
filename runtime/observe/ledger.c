#include "runtime/observe/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/platform/process.h"
#include "runtime/platform/symbols.h"
#include "runtime/scheduler/self.h"

_Atomic int64_t filch_profile_id;

static filch_lock list_lock;
static filch_ledger *newest_ledger; /* Under the lock. */
static _Thread_local filch_ledger *own_ledger __attribute__((tls_model("initial-exec")));

/* ---- Ownership ---- */

static filch_ledger *take_ledger(const char *name) {
  filch_ledger *ledger = newest_ledger;
  while (ledger != NULL && (ledger->is_taken || strcmp(ledger->name, name) != 0)) ledger = ledger->next;
  if (ledger == NULL) {
    ledger = calloc(1, sizeof *ledger);
    if (ledger == NULL) return NULL;
    ledger->next = newest_ledger;
    ledger->number = newest_ledger != NULL ? newest_ledger->number + 1 : 1;
    (void)snprintf(ledger->name, sizeof ledger->name, "%s", name);
    newest_ledger = ledger;
  }
  ledger->is_taken = true;
  ledger->root = (filch_frame){0};
  return ledger;
}

__attribute__((noinline)) static void claim_ledger(void) {
  const filch_member *const member = filch_self.member;
  char name[sizeof own_ledger->name];
  if (member != NULL && !member->is_caller) {
    (void)snprintf(name, sizeof name, "worker %" PRIu32, member->worker_index);
  } else {
    (void)snprintf(name, sizeof name, "%s", filch_process_is_main_thread() ? "main" : "caller");
    (void)filch_process_watch_thread();
  }
  filch_lock_acquire(&list_lock);
  own_ledger = take_ledger(name);
  filch_lock_release(&list_lock);
}

__attribute__((noinline)) static void turn_page(filch_ledger *ledger, int64_t profile_id) {
  filch_lock_acquire(&ledger->lock);
  ledger->profile_id = profile_id;
  ledger->totals = (filch_thread_totals){0};
  atomic_store_explicit(&ledger->work_ns, 0, memory_order_relaxed);
  atomic_store_explicit(&ledger->correction_ns, 0, memory_order_relaxed);
  for (size_t chain = 0; chain < FILCH_SITE_CHAINS; chain++) {
    for (filch_site *site = ledger->sites[chain]; site != NULL; site = site->next)
      site->totals = (filch_site_totals){0};
  }
  filch_lock_release(&ledger->lock);
}

filch_ledger *filch_own_ledger(void) {
  if (own_ledger == NULL) claim_ledger();
  const int64_t profile_id = atomic_load_explicit(&filch_profile_id, memory_order_relaxed);
  if (own_ledger != NULL && profile_id > own_ledger->profile_id) turn_page(own_ledger, profile_id);
  return own_ledger;
}

void filch_observe_thread_exit(void) {
  if (own_ledger == NULL) return;
  filch_observe_activity(FILCH_BUSY);
  filch_lock_acquire(&list_lock);
  own_ledger->is_taken = false;
  filch_lock_release(&list_lock);
  own_ledger = NULL;
}

filch_ledger *filch_newest_ledger(void) {
  filch_lock_acquire(&list_lock);
  filch_ledger *const newest = newest_ledger;
  filch_lock_release(&list_lock);
  return newest;
}

void filch_ledgers_forget_after_fork(void) {
  atomic_store_explicit(&list_lock.word, 0, memory_order_relaxed);
  for (filch_ledger *ledger = newest_ledger; ledger != NULL; ledger = ledger->next) {
    atomic_store_explicit(&ledger->lock.word, 0, memory_order_relaxed);
    ledger->activity = FILCH_BUSY;
    ledger->is_taken = ledger == own_ledger;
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

filch_site *filch_ledger_site(filch_ledger *ledger, filch_site_key key) {
  const uint64_t hash = ((uintptr_t)key.name ^ key.function) * UINT64_C(0x9e3779b97f4a7c15);
  filch_site **const chain = &ledger->sites[(hash >> 32) % FILCH_SITE_CHAINS];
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

void filch_ledger_count(filch_ledger *ledger, filch_site_key key, int64_t self_ns, int64_t whole_ns) {
  filch_lock_acquire(&ledger->lock);
  filch_site *const site = filch_ledger_site(ledger, key);
  if (site != NULL) {
    site->totals.count++;
    site->totals.self_ns += self_ns;
    site->totals.histogram[bucket_of(whole_ns)]++;
  }
  filch_lock_release(&ledger->lock);
}

filch_thread_totals filch_ledger_totals_at(const filch_ledger *ledger, int64_t now_ns) {
  filch_thread_totals totals = ledger->totals;
  const int64_t since_ns = filch_later(ledger->activity_since_ns, ledger->profile_id);
  if (ledger->activity == FILCH_SEARCHING) totals.searching_ns += filch_later(now_ns, since_ns) - since_ns;
  if (ledger->activity == FILCH_ASLEEP) totals.asleep_ns += filch_later(now_ns, since_ns) - since_ns;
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
