/* What threads do when they are not working: searching, stealing and sleeping. */
#include "runtime/observe/marked_task.h"
#include "runtime/observe/thread_profile.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"

/* Under the thread profile's lock. */
static void switch_activity(filch_thread_profile *thread, filch_activity activity, int64_t now_ns) {
  thread->totals = filch_thread_profile_totals_at(thread, now_ns);
  thread->activity = activity;
  thread->activity_since_ns = now_ns;
}

void filch_observe_activity(filch_activity activity) {
  filch_trace_note_thread();
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL) return;
  filch_lock_acquire(&thread->lock);
  switch_activity(thread, activity, filch_clock_ns());
  filch_lock_release(&thread->lock);
}

void filch_observe_wakeup(int64_t woken_at_ns) {
  const int64_t now_ns = filch_clock_ns();
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL) return;
  filch_lock_acquire(&thread->lock);
  thread->activity = FILCH_ASLEEP; /* It may have gone to sleep before the recording began. */
  filch_trace_add(thread, (filch_trace_event){.start_ns = thread->activity_since_ns, .end_ns = now_ns});
  if (woken_at_ns >= filch_later(thread->activity_since_ns, thread->profile_id) && woken_at_ns != 0) {
    thread->totals.wakeups++;
    thread->totals.wakeup_cost_ns += now_ns - woken_at_ns;
  }
  switch_activity(thread, FILCH_SEARCHING, now_ns);
  filch_lock_release(&thread->lock);
}

void filch_observe_theft(const filch_theft *theft) {
  filch_thread_profile *const thread = filch_own_thread_profile();
  if (thread == NULL) return;
  filch_lock_acquire(&thread->lock);
  if (theft->started_at_ns >= thread->profile_id) {
    thread->totals.steals++;
    thread->totals.steal_cost_ns += theft->started_at_ns - theft->sought_at_ns;
  }
  const filch_site *const site =
      filch_is_recording(FILCH_TRACING) ? filch_thread_profile_site(thread, filch_site_of_task(theft->name)) : NULL;
  if (site != NULL) {
    filch_trace_add(
        thread,
        (filch_trace_event){
            .start_ns = theft->started_at_ns, .end_ns = filch_clock_ns(), .site = site, .victim = theft->victim});
  }
  filch_lock_release(&thread->lock);
}
