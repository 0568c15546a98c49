/* What one thread has recorded. When the thread exits, a later thread of the same name takes its record over. So memory
 * grows neither with the number of tasks nor with threads that come and go. */
#ifndef FILCH_OBSERVE_THREAD_PROFILE_H
#define FILCH_OBSERVE_THREAD_PROFILE_H

#include "runtime/observe/strand.h"
#include "runtime/platform/lock.h"

enum { FILCH_SIZE_BOUNDS = 28, FILCH_SITE_CHAINS = 64, FILCH_REMEMBERED_CALLS = 16 };

/* Bucket i of a histogram counts sizes below bound i, and the last bucket counts the rest. The bounds are 10, 20, 50,
 * 100 ns and so on, up to 10 s. */
int64_t filch_size_bound_ns(size_t index);

/* The skew is the longest chunk over the mean of the others, in fixed point. */
typedef struct filch_loop_call {
  uint32_t mean_ns, skew;
} filch_loop_call;

typedef struct filch_site_totals {
  uint64_t count;
  int64_t self_ns;
  uint64_t histogram[FILCH_SIZE_BOUNDS + 1];
  bool is_automatic; /* The library chose the sizes. */
  uint64_t calls;    /* Of a loop. Only outline.c uses these two. */
  filch_loop_call recent_calls[FILCH_REMEMBERED_CALLS];
} filch_site_totals;

/* One thread's totals for one kind of task, loop or job. Never freed, so that a trace may point to it. */
typedef struct filch_site {
  struct filch_site *next;
  filch_site_key key;
  filch_site_totals totals;
  char name[]; /* A copy of the key's name, whose module may be unloaded. */
} filch_site;

typedef struct filch_thread_totals {
  int64_t searching_ns, asleep_ns;
  uint64_t steals, wakeups;
  int64_t steal_cost_ns, wakeup_cost_ns;
} filch_thread_totals;

typedef struct filch_thread_profile {
  struct filch_thread_profile *next; /* The next older one. Constant, like the number and the name. */
  uint32_t number;
  char name[16];
  bool is_taken; /* Under the list's lock. */

  /* The owner writes these without the lock, at the end of each strand. */
  _Atomic int64_t work_ns, correction_ns, longest_strand_ns, unjoined_tasks;
  filch_join_point furthest;
  filch_frame root; /* Only the owner uses it. */

  _Atomic int64_t traced_since_ns; /* When the running trace first saw the thread; 0 if it has not. */

  filch_lock lock;    /* Guards the rest. The owner writes them, and so may also read them without it. */
  int64_t profile_id; /* The profile that the totals belong to. */
  filch_thread_totals totals;
  filch_activity activity;
  int64_t activity_since_ns;
  filch_site *sites[FILCH_SITE_CHAINS];
} filch_thread_profile;

/* The running profile's start time, which also serves to identify it. 0 if none is running. */
extern _Atomic int64_t filch_profile_id;

/* The calling thread's, cleared of any totals from an earlier profile. Null if there is no memory for one. */
filch_thread_profile *filch_own_thread_profile(void);

/* The head of the list of all of them. New ones are added here, and none is ever removed. */
filch_thread_profile *filch_newest_thread_profile(void);

/* Finds or adds the site. Call it under the thread profile's lock. Null if there is no memory. */
filch_site *filch_thread_profile_site(filch_thread_profile *thread, filch_site_key key);

/* The totals, with the present activity counted up to now. Call it under the thread profile's lock. */
filch_thread_totals filch_thread_profile_totals_at(const filch_thread_profile *thread, int64_t now_ns);

void filch_thread_profile_count(filch_thread_profile *thread, filch_site_key key, int64_t self_ns, int64_t whole_ns);

/* Notes that the library chooses the sizes at this site, so that nobody advises the user to. */
void filch_mark_site_automatic(filch_site_key key);

/* The caller frees the name. Null if there is no memory. */
char *filch_site_name(const filch_site *site);
const char *filch_site_kind_name(filch_site_kind kind);

void filch_thread_profiles_forget_after_fork(void);

#endif
