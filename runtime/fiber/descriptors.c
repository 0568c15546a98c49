#include "runtime/fiber/descriptors.h"

#include <stdlib.h>

typedef struct filch_descriptor_bucket bucket;

/* The waiters for one descriptor and one set of events. Under the bucket's lock, and freed by the last to leave. */
typedef struct filch_interest {
  int descriptor;
  short events;
  bool is_watched; /* False from an event until a waiter leaves or arrives. */
  filch_wait_queue waiters;
  struct filch_interest *next;
} interest;

static bucket *bucket_of(filch_descriptors *table, int descriptor) {
  return &table->buckets[(unsigned)descriptor % FILCH_DESCRIPTOR_BUCKETS];
}

/* Tells the poller what the descriptor's interests now add up to. */
static filch_status update_watch(const bucket *home, const filch_poller *poller, int descriptor, bool is_new) {
  bool has_interest = false;
  bool is_watched = false;
  int events = 0;
  for (const interest *each = home->interests; each != NULL; each = each->next) {
    if (each->descriptor != descriptor) continue;
    has_interest = true;
    is_watched |= each->is_watched;
    if (each->is_watched) events |= each->events;
  }
  if (!has_interest) filch_poller_unwatch(poller, descriptor);
  return is_watched ? filch_poller_watch(poller, descriptor, (short)events, is_new) : FILCH_OK;
}

/* Null if there is no memory. `*is_new` says whether the descriptor had no interest before. */
static interest *find_or_add(bucket *home, int descriptor, short events, bool *is_new) {
  *is_new = true;
  for (interest *each = home->interests; each != NULL; each = each->next) {
    if (each->descriptor != descriptor) continue;
    *is_new = false;
    if (each->events == events) return each;
  }
  interest *const added = malloc(sizeof *added);
  if (added == NULL) return NULL;
  *added = (interest){.descriptor = descriptor, .events = events, .next = home->interests};
  home->interests = added;
  return added;
}

static void remove_interest(bucket *home, interest *unused) {
  interest **link = &home->interests;
  while (*link != unused) link = &(*link)->next;
  *link = unused->next;
  free(unused);
}

/* If the descriptor cannot be watched any more, the waiters find out why for themselves. */
static void update_or_notify(const bucket *home, const filch_poller *poller, int descriptor) {
  if (update_watch(home, poller, descriptor, false) == FILCH_OK) return;
  for (interest *each = home->interests; each != NULL; each = each->next) {
    if (each->descriptor == descriptor) filch_wake(filch_wait_queue_notify_all(&each->waiters));
  }
}

filch_status filch_descriptors_wait(filch_descriptors *table, const filch_poller *poller, int descriptor, short events,
                                    filch_deadline deadline) {
  bucket *const home = bucket_of(table, descriptor);
  bool is_new = false;
  filch_status status = FILCH_NO_MEMORY;
  filch_lock_acquire(&home->lock);
  interest *const own = find_or_add(home, descriptor, events, &is_new);
  if (own != NULL) {
    own->is_watched = true;
    status = update_watch(home, poller, descriptor, is_new);
    if (status == FILCH_OK) status = filch_wait_queue_wait(&own->waiters, &home->lock, deadline, true);
    own->is_watched = true;
    if (filch_wait_queue_is_empty(&own->waiters)) remove_interest(home, own);
    update_or_notify(home, poller, descriptor);
  }
  filch_lock_release(&home->lock);
  return status;
}

void filch_descriptors_notify(filch_descriptors *table, const filch_poller *poller, filch_poller_event event) {
  bucket *const home = bucket_of(table, event.descriptor);
  bool has_other_interest = false;
  filch_lock_acquire(&home->lock);
  for (interest *each = home->interests; each != NULL; each = each->next) {
    if (each->descriptor != event.descriptor) continue;
    if (event.events == FILCH_POLLER_FAILURE || (each->events & event.events) != 0) {
      each->is_watched = false;
      filch_wake(filch_wait_queue_notify(&each->waiters));
    }
    has_other_interest |= each->is_watched;
  }
  if (has_other_interest) update_or_notify(home, poller, event.descriptor);
  filch_lock_release(&home->lock);
}
