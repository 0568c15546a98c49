#include "runtime/groups/access_history.h"

#include <stdlib.h>

#include "runtime/groups/address_table.h"

/* ---- For a profile: a set-associative cache of paths ---- */

/* docs/dependencies.md gives the limit. Beyond it, the addresses whose tasks ended earliest are forgotten. */
enum { WAYS = 8, MOST_SETS = 1 << 15 };

/* An unused record has paths of zero, which are shorter than any other. */
typedef struct record {
  const void *address;
  filch_path written, used; /* The latest end of a writer, and of any task. */
} record;

typedef struct filch_history_set {
  record ways[WAYS];
} history_set;

static filch_path longer(filch_path left, filch_path right) { return left.ns >= right.ns ? left : right; }

/* The address's record, or else the one that it would replace. */
static record *look_up(const filch_access_history *history, const void *address) {
  record *const ways = history->sets[filch_hash_address(address) & (history->set_count - 1)].ways;
  record *earliest = ways;
  for (record *each = ways; each < ways + WAYS; each++) {
    if (each->address == address) return each;
    if (each->used.ns < earliest->used.ns) earliest = each;
  }
  return earliest;
}

/* Each set splits in two, so no record is lost. False at the limit, or if there is no memory. */
static bool grow(filch_access_history *history) {
  history_set *const old_sets = history->sets;
  const size_t old_count = history->set_count;
  const size_t count = old_count > 0 ? 2 * old_count : 1;
  history_set *const sets = count <= MOST_SETS ? calloc(count, sizeof *sets) : NULL;
  if (sets == NULL) return false;
  history->sets = sets;
  history->set_count = count;
  for (size_t i = 0; old_sets != NULL && i < old_count * WAYS; i++) {
    const record *const old = &old_sets[i / WAYS].ways[i % WAYS];
    if (old->used.ns != 0) *look_up(history, old->address) = *old;
  }
  free(old_sets);
  return true;
}

/* Null if there is no memory. */
static record *find_or_add(filch_access_history *history, const void *address) {
  if (history->sets == NULL && !grow(history)) return NULL;
  record *found = look_up(history, address);
  while (found->address != address && found->used.ns != 0 && grow(history)) found = look_up(history, address);
  if (found->address != address) *found = (record){.address = address};
  return found;
}

filch_path filch_access_history_start_of(filch_access_history *history, const filch_dependent_task *task) {
  filch_path start = task->spawned_at;
  filch_spinlock_acquire(&history->lock);
  for (size_t i = 0; i < task->access_count && history->sets != NULL; i++) {
    const filch_task_access *const access = &task->accesses[i];
    const record *const found = look_up(history, access->address);
    if (found->address == access->address) start = longer(start, access->writes ? found->used : found->written);
  }
  filch_spinlock_release(&history->lock);
  return start;
}

void filch_access_history_note_end(filch_access_history *history, const filch_dependent_task *task, filch_path end) {
  filch_spinlock_acquire(&history->lock);
  for (size_t i = 0; i < task->access_count; i++) {
    record *const found = find_or_add(history, task->accesses[i].address);
    if (found == NULL) break;
    found->used = longer(found->used, end);
    if (task->accesses[i].writes) found->written = end;
  }
  filch_spinlock_release(&history->lock);
}

void filch_access_history_destroy(filch_access_history *history) { free(history->sets); }

/* ---- For ThreadSanitizer ---- */

/* The user's address cannot be the sanitizer's key: it may be invalid, or that of a lock. Addresses that share a pair
 * of keys seem ordered, which may hide a race but never invents one. */
enum { KEY_PAIRS = 1 << 12 };

typedef struct key_pair {
  uint64_t written, used;
} key_pair;

static const key_pair *keys_of(const filch_access_history *history, const filch_task_access *access) {
  static key_pair pairs[KEY_PAIRS];
  return &pairs[(filch_hash_address(access->address) + filch_hash_address(history)) % KEY_PAIRS];
}

void filch_access_history_acquire(const filch_access_history *history, const filch_dependent_task *task) {
  for (size_t i = 0; i < task->access_count; i++) {
    __attribute__((unused)) const key_pair *const keys = keys_of(history, &task->accesses[i]);
    FILCH_TSAN_ACQUIRE(task->accesses[i].writes ? &keys->used : &keys->written);
  }
}

void filch_access_history_release(const filch_access_history *history, const filch_dependent_task *task) {
  for (size_t i = 0; i < task->access_count; i++) {
    __attribute__((unused)) const key_pair *const keys = keys_of(history, &task->accesses[i]);
    FILCH_TSAN_RELEASE(&keys->used);
    if (task->accesses[i].writes) FILCH_TSAN_RELEASE(&keys->written);
  }
}
