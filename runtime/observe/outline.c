#include "runtime/observe/outline.h"

#include "runtime/observe/thread_profile.h"
#include "runtime/scheduler/tuning.h"

enum {
  SKEW_UNIT = 256,
  LONGEST_MEAN_NS = 1000000000 /* Keeps a mean times a skew within 64 bits. */
};

/* One thread writes these, but another may end the profile. */
static struct {
  _Atomic int64_t regions, broadcasts, gaps, least_span_ns, interruptions_ns;
  _Atomic int64_t gap_ns; /* Of serial code, since the last region. */
} outline;

static int64_t get(const _Atomic int64_t *figure) { return atomic_load_explicit(figure, memory_order_relaxed); }
static void set(_Atomic int64_t *figure, int64_t value) { atomic_store_explicit(figure, value, memory_order_relaxed); }
static void add(_Atomic int64_t *figure, int64_t amount) { set(figure, get(figure) + amount); }

void filch_outline_start(void) {
  set(&outline.regions, 0);
  set(&outline.broadcasts, 0);
  set(&outline.gaps, 0);
  set(&outline.least_span_ns, 0);
  set(&outline.interruptions_ns, 0);
  set(&outline.gap_ns, 0);
}

void filch_outline_add_serial(int64_t length_ns) {
  add(&outline.gap_ns, length_ns);
  add(&outline.least_span_ns, length_ns);
}

void filch_outline_begin_region(void) {
  add(&outline.gaps, get(&outline.regions) > 0 && get(&outline.gap_ns) > FILCH_SPIN_NS);
  add(&outline.regions, 1);
  set(&outline.gap_ns, 0);
}

/* The largest skew that a third of the calls have reached. */
static int64_t usual_skew(const filch_loop_call calls[FILCH_REMEMBERED_CALLS]) {
  int64_t usual = 0;
  for (size_t i = 0; i < FILCH_REMEMBERED_CALLS; i++) {
    uint32_t reached = 0;
    for (size_t j = 0; j < FILCH_REMEMBERED_CALLS; j++) reached += calls[j].skew >= calls[i].skew;
    if (reached > FILCH_REMEMBERED_CALLS / 3) usual = filch_later(usual, calls[i].skew);
  }
  return usual;
}

static int64_t interruption_in(filch_loop_call call, int64_t usual) {
  const int64_t excess_ns = (int64_t)call.mean_ns * (call.skew - usual) / SKEW_UNIT;
  return excess_ns > 0 && excess_ns < FILCH_LONG_STRAND_NS ? excess_ns : 0;
}

/* An interrupt takes far longer than a short chunk, so whichever chunk it strikes becomes the longest. But most short
 * calls see none, whereas a skew of the program's own comes back call after call, even if it moves between chunks. The
 * first calls are judged together, once there are enough of them. */
static int64_t judge_call(filch_site_totals *site, filch_loop_call call) {
  site->recent_calls[site->calls++ % FILCH_REMEMBERED_CALLS] = call;
  if (site->calls < FILCH_REMEMBERED_CALLS) return 0;
  const int64_t usual = usual_skew(site->recent_calls);
  if (site->calls > FILCH_REMEMBERED_CALLS) return interruption_in(call, usual);
  int64_t total_ns = 0;
  for (size_t i = 0; i < FILCH_REMEMBERED_CALLS; i++) total_ns += interruption_in(site->recent_calls[i], usual);
  return total_ns;
}

static void find_interruptions(const filch_siblings *siblings, int64_t mean_ns) {
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL || mean_ns <= 0 || mean_ns > LONGEST_MEAN_NS) return;
  const int64_t skew = siblings->longest_ns * SKEW_UNIT / mean_ns;
  const filch_loop_call call = {(uint32_t)mean_ns, skew < UINT32_MAX ? (uint32_t)skew : UINT32_MAX};
  filch_lock_acquire(&thread->lock);
  filch_site *const site = filch_thread_profile_site(thread, siblings->site);
  if (site != NULL) add(&outline.interruptions_ns, judge_call(&site->totals, call));
  filch_lock_release(&thread->lock);
}

void filch_outline_add_siblings(filch_siblings siblings) {
  if (!filch_strand_is_serial() || siblings.count == 0) return;
  const int64_t mean_ns =
      siblings.count > 1 ? (siblings.total_ns - siblings.longest_ns) / (siblings.count - 1) : siblings.longest_ns;
  find_interruptions(&siblings, mean_ns);
  add(&outline.broadcasts, siblings.is_cut_by_time);
  if (!siblings.is_cut_by_time) add(&outline.least_span_ns, mean_ns);
}

filch_outline filch_outline_read(void) {
  return (filch_outline){.regions = get(&outline.regions),
                         .broadcasts = get(&outline.broadcasts),
                         .gaps = get(&outline.gaps),
                         .least_span_ns = get(&outline.least_span_ns),
                         .interruptions_ns = get(&outline.interruptions_ns)};
}
