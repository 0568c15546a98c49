/* What threads do when they are not working: searching, stealing and sleeping. */
#include "runtime/observe/ledger.h"
#include "runtime/observe/marked_task.h"
#include "runtime/observe/trace.h"
#include "runtime/platform/clock.h"

/* Under the lock. */
static void switch_activity(filch_ledger *ledger, filch_activity activity, int64_t now_ns) {
  ledger->totals = filch_ledger_totals_at(ledger, now_ns);
  ledger->activity = activity;
  ledger->activity_since_ns = now_ns;
}

void filch_observe_activity(filch_activity activity) {
  filch_ledger *const ledger = filch_own_ledger();
  if (ledger == NULL) return;
  filch_lock_acquire(&ledger->lock);
  switch_activity(ledger, activity, filch_clock_ns());
  filch_lock_release(&ledger->lock);
}

void filch_observe_wakeup(int64_t roused_at_ns) {
  const int64_t now_ns = filch_clock_ns();
  filch_ledger *const ledger = filch_own_ledger();
  if (ledger == NULL) return;
  filch_lock_acquire(&ledger->lock);
  ledger->activity = FILCH_ASLEEP; /* It may have dozed off before the recording began. */
  filch_trace_add(ledger, (filch_trace_event){.start_ns = ledger->activity_since_ns, .end_ns = now_ns});
  if (roused_at_ns >= filch_later(ledger->activity_since_ns, ledger->profile_id) && roused_at_ns != 0) {
    ledger->totals.wakeups++;
    ledger->totals.wakeup_cost_ns += now_ns - roused_at_ns;
  }
  switch_activity(ledger, FILCH_SEARCHING, now_ns);
  filch_lock_release(&ledger->lock);
}

void filch_observe_theft(const filch_theft *theft) {
  filch_ledger *const ledger = filch_own_ledger();
  if (ledger == NULL) return;
  filch_lock_acquire(&ledger->lock);
  if (theft->started_at_ns >= ledger->profile_id) {
    ledger->totals.steals++;
    ledger->totals.steal_cost_ns += theft->started_at_ns - theft->sought_at_ns;
  }
  const filch_site *const site =
      filch_is_recording(FILCH_TRACING) ? filch_ledger_site(ledger, filch_site_of_task(theft->name)) : NULL;
  if (site != NULL) {
    filch_trace_add(
        ledger,
        (filch_trace_event){
            .start_ns = theft->started_at_ns, .end_ns = filch_clock_ns(), .site = site, .victim = theft->victim});
  }
  filch_lock_release(&ledger->lock);
}
