#include "runtime/observe/strand.h"

#include "runtime/observe/outline.h"
#include "runtime/observe/thread_profile.h"
#include "runtime/platform/clock.h"
#include "runtime/platform/thread_local.h"
#include "runtime/scheduler/self.h"

enum { CALIBRATION_ROUNDS = 9, READS_PER_ROUND = 32, BASELINE_LIFE_NS = 500000 };

static FILCH_THREAD_LOCAL int64_t started_profile;

/* Each strand lies between two readings of the clock, and so includes the cost of one. */
static _Atomic int64_t clock_cost_ns;

/* A recent reading of the thread's CPU usage, against which preemption is measured. Reading costs system calls, so it
 * is renewed only when a strand starts more than BASELINE_LIFE_NS later, or a long one ends. */
static FILCH_THREAD_LOCAL struct {
  int64_t at_ns;
  filch_thread_usage usage;
} baseline;

static int64_t renew_baseline(void) {
  baseline.usage = filch_clock_usage();
  baseline.at_ns = filch_clock_ns();
  return baseline.at_ns;
}

/* Subtracts the time for which the thread was preempted, which would add milliseconds to the span. A strand that
 * blocked keeps all its time, since it would take as long on any machine. */
static int64_t without_preemption(int64_t length_ns, int64_t now_ns) {
  if (length_ns < FILCH_LONG_STRAND_NS) return length_ns;
  const filch_thread_usage before = baseline.usage;
  const int64_t passed_ns = now_ns - baseline.at_ns;
  (void)renew_baseline();
  if (baseline.usage.blocks != before.blocks) return length_ns;
  const int64_t lost_ns = passed_ns - (baseline.usage.cpu_ns - before.cpu_ns);
  return length_ns - filch_later(lost_ns, 0);
}

static int64_t measure_clock_cost(void) {
  int64_t least_ns = INT64_MAX;
  for (uint32_t round = 0; round < CALIBRATION_ROUNDS; round++) {
    const int64_t start_ns = filch_clock_ns();
    int64_t end_ns = start_ns;
    for (uint32_t read = 0; read < READS_PER_ROUND; read++) end_ns = filch_clock_ns();
    if (end_ns - start_ns < least_ns) least_ns = end_ns - start_ns;
  }
  return least_ns / READS_PER_ROUND;
}

/* A profile sees only the spawns that take the slow path. A thread with no thieves would never take that path unaided.
 */
static void make_spawns_slow(void) {
  filch_member *const self = filch_attached_member();
  if (self != NULL && self->deque.mode != FILCH_DEQUE_FENCED && filch_is_profiling()) filch_self_go_fenced(self);
}

int64_t filch_strands_start(void) {
  atomic_store_explicit(&clock_cost_ns, measure_clock_cost(), memory_order_relaxed);
  filch_member *const self = filch_attached_member();
  if (self != NULL) filch_self_go_fenced(self);
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread != NULL) thread->root.has_unjoined = false;
  filch_outline_start();
  started_profile = renew_baseline();
  return started_profile;
}

/* ---- Strands ---- */

static void add_own(_Atomic int64_t *total, int64_t amount) {
  atomic_store_explicit(total, atomic_load_explicit(total, memory_order_relaxed) + amount, memory_order_relaxed);
}

/* Null if there is no memory for a thread profile. */
static filch_frame *current_frame(void) {
  if (filch_self.strand.frame != NULL) return filch_self.strand.frame;
  filch_thread_profile *const thread = filch_own_thread_profile();
  return thread != NULL ? &thread->root : NULL;
}

/* Clears any measurements that the frame has from an earlier profile. */
static void bring_into_profile(filch_frame *frame, int64_t profile_id) {
  if (frame->path.ns >= profile_id) return;
  frame->path = (filch_path){.ns = profile_id};
  frame->self_ns = frame->joined_ns = 0;
}

static bool is_serial(const filch_frame *frame) {
  return filch_self.strand.frame == NULL && frame->unsynced == 0 && !frame->has_unjoined && started_profile != 0 &&
         started_profile == atomic_load_explicit(&filch_profile_id, memory_order_relaxed);
}

static void note_path(filch_thread_profile *thread, filch_path path) {
  if (path.ns <= atomic_load_explicit(&thread->furthest.ns, memory_order_relaxed)) return;
  atomic_store_explicit(&thread->furthest.ns, path.ns, memory_order_relaxed);
  atomic_store_explicit(&thread->furthest.spawns, path.spawns, memory_order_relaxed);
}

static void end_strand(int64_t now_ns) {
  const int64_t profile_id = atomic_load_explicit(&filch_profile_id, memory_order_relaxed);
  filch_thread_profile *const thread = profile_id != 0 ? filch_own_thread_profile() : NULL;
  if (thread == NULL) return;
  filch_frame *const frame = filch_self.strand.frame != NULL ? filch_self.strand.frame : &thread->root;
  bring_into_profile(frame, profile_id);
  if (frame == &thread->root && frame->unsynced == 0 && started_profile != profile_id) return;

  const int64_t length_ns = now_ns - filch_later(filch_self.strand.since_ns, profile_id);
  const int64_t measured_ns = filch_later(without_preemption(length_ns, now_ns), 0);
  const int64_t work_ns = filch_later(measured_ns - atomic_load_explicit(&clock_cost_ns, memory_order_relaxed), 0);
  frame->self_ns += work_ns;
  frame->path.ns += work_ns;
  add_own(&thread->work_ns, work_ns);
  add_own(&thread->correction_ns, measured_ns - work_ns);
  if (work_ns > atomic_load_explicit(&thread->longest_strand_ns, memory_order_relaxed)) {
    atomic_store_explicit(&thread->longest_strand_ns, work_ns, memory_order_relaxed);
  }
  if (is_serial(frame)) filch_outline_add_serial(work_ns);
  note_path(thread, frame->path);
}

bool filch_observe_pause(void) {
  if (filch_self.strand.is_paused) return false;
  end_strand(filch_clock_ns());
  filch_self.strand.is_paused = true;
  return true;
}

void filch_observe_resume(void) {
  filch_self.strand.is_paused = false;
  const int64_t now_ns = filch_clock_ns();
  filch_self.strand.since_ns = now_ns - baseline.at_ns < BASELINE_LIFE_NS ? now_ns : renew_baseline();
}

/* ---- Frames ---- */

void filch_frame_begin(filch_frame *frame, filch_path start) {
  const bool was_working = filch_observe_pause();
  *frame = (filch_frame){.outer = filch_self.strand.frame, .path = start, .was_working = was_working};
  filch_self.strand.frame = frame;
  make_spawns_slow();
  filch_observe_resume();
}

filch_branch filch_frame_end(filch_frame *frame, filch_site_key site) {
  (void)filch_observe_pause();
  filch_self.strand.frame = frame->outer;
  const filch_branch branch = {.end = frame->path, .work_ns = frame->self_ns + frame->joined_ns};
  filch_thread_profile *const thread = filch_is_profiling() ? filch_own_thread_profile() : NULL;
  if (thread != NULL && (site.name != NULL || site.function != 0)) {
    filch_thread_profile_count(thread, site, frame->self_ns, branch.work_ns);
  }
  if (thread != NULL && frame->has_unjoined) add_own(&thread->unjoined_tasks, 1);
  filch_resume_work(frame->was_working);
  return branch;
}

static filch_path branch_from(const filch_frame *frame) {
  if (is_serial(frame)) filch_outline_begin_region();
  return (filch_path){.ns = frame->path.ns, .spawns = frame->path.spawns + 1};
}

static void take_in(filch_frame *frame, filch_branch branch) {
  if (branch.end.ns > frame->path.ns) frame->path = branch.end;
  frame->joined_ns += branch.work_ns;
}

filch_path filch_strand_fork(void) {
  filch_frame *const frame = current_frame();
  if (frame == NULL) return (filch_path){0};
  const filch_path start = branch_from(frame);
  frame->has_unjoined = true;
  return start;
}

void filch_strand_join(filch_branch branch) {
  filch_frame *const frame = current_frame();
  if (frame == NULL) return;
  take_in(frame, branch);
  frame->has_unjoined = false;
}

filch_path filch_strand_spawn(void) {
  filch_frame *const frame = current_frame();
  if (frame == NULL) return (filch_path){0};
  const filch_path start = branch_from(frame);
  frame->path.spawns = start.spawns; /* A loop of spawns is a chain of steals, since they come from one deque. */
  frame->unsynced++;
  return start;
}

void filch_strand_sync(filch_branch branch) {
  filch_frame *const frame = current_frame();
  if (frame == NULL) return;
  take_in(frame, branch);
  frame->unsynced--;
}

bool filch_strand_is_serial(void) {
  const filch_frame *const frame = current_frame();
  return frame != NULL && is_serial(frame);
}

/* ---- Join points ---- */

void filch_join_point_add(filch_join_point *join_point, filch_branch branch) {
  atomic_fetch_add_explicit(&join_point->work_ns, branch.work_ns, memory_order_relaxed);
  for (int64_t seen_ns = atomic_load_explicit(&join_point->ns, memory_order_relaxed); seen_ns < branch.end.ns;) {
    if (atomic_compare_exchange_weak_explicit(&join_point->ns, &seen_ns, branch.end.ns, memory_order_relaxed,
                                              memory_order_relaxed)) {
      /* In a race this may be the count of the second longest path, which serves as well. */
      atomic_store_explicit(&join_point->spawns, branch.end.spawns, memory_order_relaxed);
      return;
    }
  }
}

filch_branch filch_join_point_take(filch_join_point *join_point) {
  return (filch_branch){.end = {.ns = atomic_load_explicit(&join_point->ns, memory_order_relaxed),
                                .spawns = atomic_load_explicit(&join_point->spawns, memory_order_relaxed)},
                        .work_ns = atomic_exchange_explicit(&join_point->work_ns, 0, memory_order_relaxed)};
}
