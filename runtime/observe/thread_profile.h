/* What one thread has recorded. A thread profile passes to a later thread of the same name, so memory follows neither
 * the number of tasks nor that of threads that come and go. */
#ifndef FILCH_OBSERVE_THREAD_PROFILE_H
#define FILCH_OBSERVE_THREAD_PROFILE_H

#include "runtime/observe/strand.h"
#include "runtime/platform/lock.h"

enum { FILCH_SIZE_BOUNDS = 28, FILCH_SITE_CHAINS = 64 };

/* Bucket i of a histogram ends below bound i, and the last never does. They run 10, 20, 50, 100 ns and on to 10 s. */
int64_t filch_size_bound_ns(size_t index);

typedef struct filch_site_totals {
  uint64_t count;
  int64_t self_ns;
  uint64_t histogram[FILCH_SIZE_BOUNDS + 1];
} filch_site_totals;

/* Never freed, so that a trace may point to it. */
typedef struct filch_site {
  struct filch_site *next;
  filch_site_key key;
  filch_site_totals totals;
  char name[]; /* A copy of the key's, whose module may be unloaded. */
} filch_site;

typedef struct filch_thread_totals {
  int64_t searching_ns, asleep_ns;
  uint64_t steals, wakeups;
  int64_t steal_cost_ns, wakeup_cost_ns;
} filch_thread_totals;

typedef struct filch_thread_profile {
  struct filch_thread_profile *next; /* Constant, like the next two. Older. */
  uint32_t number;
  char name[16];
  bool is_taken; /* Under the list's lock. */

  /* The owner writes these without the lock, at the end of each strand. */
  _Atomic int64_t work_ns, correction_ns;
  filch_join_point furthest;
  filch_frame root; /* The owner's alone. */

  filch_lock lock;    /* Guards the rest. The owner writes them, and so may also read them without it. */
  int64_t profile_id; /* The profile that the totals belong to. */
  filch_thread_totals totals;
  filch_activity activity;
  int64_t activity_since_ns;
  filch_site *sites[FILCH_SITE_CHAINS];
} filch_thread_profile;

/* When the running profile started, which also tells it from every other; or 0. */
extern _Atomic int64_t filch_profile_id;

/* The thread's thread profile, with no totals of an older profile. Null if there is no memory for one. */
filch_thread_profile *filch_own_thread_profile(void);

/* The list only grows, at this end. */
filch_thread_profile *filch_newest_thread_profile(void);

/* Under its lock. Null if there is no memory. */
filch_site *filch_thread_profile_site(filch_thread_profile *thread, filch_site_key key);

/* Under its lock: its totals, with the present activity counted up to now. */
filch_thread_totals filch_thread_profile_totals_at(const filch_thread_profile *thread, int64_t now_ns);

void filch_thread_profile_count(filch_thread_profile *thread, filch_site_key key, int64_t self_ns, int64_t whole_ns);

/* Free it. Null if there is no memory. */
char *filch_site_name(const filch_site *site);
const char *filch_site_kind_name(filch_site_kind kind);

void filch_thread_profiles_forget_after_fork(void);

#endif
