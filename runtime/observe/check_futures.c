/* The checked build remembers the latest released futures, and reports any use of them. */
#include <filch/detail/check.h>

#include "runtime/observe/check_report.h"
#include "runtime/observe/check_unsynced.h"
#include "runtime/platform/lock.h"

enum { REMEMBERED_RELEASES = 1024 };

typedef struct release {
  void *future;
  const char *site;
} release;

static filch_lock lock;
static release releases[REMEMBERED_RELEASES];
static size_t oldest;

void *filch_detail_check_future_use(const char *site, const void *future) {
  if (future == NULL) return NULL;
  filch_lock_acquire(&lock);
  for (size_t i = 0; i < REMEMBERED_RELEASES; i++) {
    if (releases[i].future == future)
      FILCH_STOP("released future: %s, after the release of %s", site, releases[i].site);
  }
  filch_lock_release(&lock);
  return (void *)future;
}

void *filch_detail_check_future_release(const char *site, void *future) {
  if (future == NULL) return NULL;
  (void)filch_detail_check_future_use(site, future);
  filch_lock_acquire(&lock);
  void *const forgotten = releases[oldest].future;
  releases[oldest] = (release){future, site};
  oldest = (oldest + 1) % REMEMBERED_RELEASES;
  filch_lock_release(&lock);
  return forgotten;
}

void filch_check_unlock_futures(void) { atomic_store_explicit(&lock.word, 0, memory_order_relaxed); }
