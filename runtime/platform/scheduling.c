/* It makes the system calls itself, since musl's wrappers refuse them, and glibc's pthread functions cache. */
#include "runtime/platform/scheduling.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOWEST_NICE_LEVEL = 20, REAL_TIME_RANK = 100 };

static const filch_scheduling ordinary = {.policy = SCHED_OTHER};

static bool is_real_time(int32_t policy) { return policy == SCHED_FIFO || policy == SCHED_RR; }

static filch_scheduling passed_on_by(pid_t thread_id) {
  const int saved_errno = errno;
  filch_scheduling scheduling = ordinary;
  const int32_t flagged_policy = (int32_t)syscall(SYS_sched_getscheduler, thread_id);
  const int32_t policy = flagged_policy & ~SCHED_RESET_ON_FORK;
  const bool is_reset = flagged_policy != policy;
  errno = 0;
  const int nice = getpriority(PRIO_PROCESS, (id_t)thread_id);
  if (errno == 0 && !(is_reset && (nice < 0 || is_real_time(policy)))) scheduling.nice = nice;
  if (policy == SCHED_BATCH || policy == SCHED_IDLE) scheduling.policy = policy;
  if (is_real_time(flagged_policy)) {
    struct sched_param parameters = {0};
    if (syscall(SYS_sched_getparam, thread_id, &parameters) == 0) scheduling.policy = policy;
    scheduling.real_time_priority = parameters.sched_priority;
  }
  errno = saved_errno;
  return scheduling;
}

filch_scheduling filch_scheduling_of_this_thread(void) { return passed_on_by(0); }

int32_t filch_scheduling_rank(filch_scheduling scheduling) {
  if (is_real_time(scheduling.policy)) return REAL_TIME_RANK + scheduling.real_time_priority;
  if (scheduling.policy == SCHED_IDLE) return 0;
  return 2 * (LOWEST_NICE_LEVEL - scheduling.nice) + (scheduling.policy != SCHED_BATCH);
}

static bool is_better(filch_scheduling a, filch_scheduling b) {
  return filch_scheduling_rank(a) > filch_scheduling_rank(b);
}

filch_scheduling filch_scheduling_of_process(filch_scheduling own) {
  const filch_scheduling main_thread = passed_on_by(getpid());
  const filch_scheduling better = is_better(own, main_thread) ? own : main_thread;
  const filch_scheduling worse = is_better(own, main_thread) ? main_thread : own;
  /* A process that is in the background as a whole stays there, even if one of its threads is real-time. */
  if (is_better(worse, ordinary) || (is_real_time(own.policy) && !is_real_time(main_thread.policy))) return worse;
  return is_better(better, ordinary) ? ordinary : better;
}

bool filch_scheduling_equals(filch_scheduling a, filch_scheduling b) {
  return a.policy == b.policy && a.nice == b.nice && a.real_time_priority == b.real_time_priority;
}

filch_scheduling filch_scheduling_change(int32_t thread_id, filch_scheduling present, filch_scheduling wanted) {
  const int saved_errno = errno;
  if (present.nice != wanted.nice && setpriority(PRIO_PROCESS, (id_t)thread_id, wanted.nice) == 0) {
    present.nice = wanted.nice;
  }
  wanted.nice = present.nice;
  const struct sched_param parameters = {.sched_priority = wanted.real_time_priority};
  if (!filch_scheduling_equals(present, wanted) &&
      syscall(SYS_sched_setscheduler, thread_id, wanted.policy, &parameters) == 0) {
    present = wanted;
  }
  errno = saved_errno;
  return present;
}
