/* Waits for descriptors, which are the host's own.
 *
 * A waiter asks the host without blocking, and sleeps until the program does something that could change the answer. A
 * timer descriptor is an eventfd, which a waiter raises once its virtual time has come. */
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "perf/simulator/machine/clocks.h"
#include "perf/simulator/machine/sleep.h"

DECLARE_REAL(close);
DECLARE_REAL(epoll_ctl);
DECLARE_REAL(epoll_wait);
DECLARE_REAL(eventfd_read);
DECLARE_REAL(eventfd_write);
DECLARE_REAL(poll);
DECLARE_REAL(read);
DECLARE_REAL(recv);
DECLARE_REAL(send);
DECLARE_REAL(shutdown);
DECLARE_REAL(write);

enum { MOST_TIMERS = 1024 };

/* Those that are set and have not rung. */
static struct timer {
  int descriptor;
  sim_time due;
} timers[MOST_TIMERS];
static size_t timer_count;

/* What waiters sleep on. */
static const char any_change;

/* Waiters that look in vain would not really have been woken, so the caller pays for none of the wake-ups. */
static ssize_t after_change(ssize_t result) {
  sim_catch_up();
  const sim_time now = sim_self->now;
  sim_wake_sleepers(&any_change, INT32_MAX);
  sim_self->now = now;
  return result;
}

static void forget_timer(int descriptor) {
  for (size_t i = 0; i < timer_count; i++) {
    if (timers[i].descriptor == descriptor) timers[i] = timers[--timer_count];
  }
}

/* Returns when the next one is due. */
static sim_time ring_timers(void) {
  sim_time next = SIM_NEVER;
  for (size_t i = timer_count; i-- > 0;) {
    if (timers[i].due > sim_self->now) {
      next = sim_earlier(next, timers[i].due);
    } else {
      REAL(eventfd_write)(timers[i].descriptor, 1);
      timers[i] = timers[--timer_count];
    }
  }
  return next;
}

int SIMULATED(timerfd_create)(int clock, int flags) {
  (void)clock;
  return eventfd(0, flags);
}

int SIMULATED(timerfd_settime)(int descriptor, int flags, const struct itimerspec *setting, struct itimerspec *old) {
  if (sim_ns_of_timespec(&setting->it_interval) != 0 || old != NULL || timer_count == MOST_TIMERS) {
    sim_fail(SIM_EXIT_UNSUPPORTED, "only up to %d timer descriptors are simulated, which ring once", MOST_TIMERS);
  }
  sim_enter_kernel(COST_SYSTEM_CALL, SIM_CALLER);
  forget_timer(descriptor);
  eventfd_t rings = 0;
  if (REAL(poll)(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, 0) > 0)
    REAL(eventfd_read)(descriptor, &rings);
  const struct timespec *const time = &setting->it_value;
  if (sim_ns_of_timespec(time) == 0) return 0;
  timers[timer_count++] =
      (struct timer){descriptor, flags & TFD_TIMER_ABSTIME ? sim_deadline_at(time) : sim_deadline_after(time)};
  return (int)after_change(0);
}

/* Repeats a question to the host until its answer is not 0, or the deadline passes. */
static int await_answer(int (*ask)(const void *question), const void *question, sim_time deadline, sim_site site) {
  sim_enter_kernel(COST_SYSTEM_CALL, site);
  for (;;) {
    const sim_time next_timer = ring_timers();
    const int answer = ask(question);
    if (answer != 0 || sim_self->now >= deadline) return answer;
    sim_sleep_with_deadline(&any_change, sim_earlier(deadline, next_timer), site);
    sim_catch_up();
  }
}

static sim_time deadline_after_ms(int milliseconds) {
  return milliseconds < 0 ? SIM_NEVER : sim_self->now + milliseconds * SIM_MS;
}

typedef struct poll_question {
  struct pollfd *descriptors;
  nfds_t count;
} poll_question;

static int ask_poll(const void *question) {
  const poll_question *const asked = question;
  return REAL(poll)(asked->descriptors, asked->count, 0);
}

int SIMULATED(poll)(struct pollfd *descriptors, nfds_t count, int milliseconds) {
  return await_answer(ask_poll, &(poll_question){descriptors, count}, deadline_after_ms(milliseconds), SIM_CALLER);
}

int SIMULATED(ppoll)(struct pollfd *descriptors, nfds_t count, const struct timespec *duration, const sigset_t *mask) {
  (void)mask;
  return await_answer(ask_poll, &(poll_question){descriptors, count}, sim_deadline_after(duration), SIM_CALLER);
}

typedef struct epoll_question {
  int epoll, most;
  struct epoll_event *events;
} epoll_question;

static int ask_epoll(const void *question) {
  const epoll_question *const asked = question;
  return REAL(epoll_wait)(asked->epoll, asked->events, asked->most, 0);
}

int SIMULATED(epoll_wait)(int epoll, struct epoll_event *events, int most, int milliseconds) {
  return await_answer(ask_epoll, &(epoll_question){epoll, most, events}, deadline_after_ms(milliseconds), SIM_CALLER);
}

int SIMULATED(epoll_ctl)(int epoll, int operation, int descriptor, struct epoll_event *event) {
  sim_enter_kernel(COST_SYSTEM_CALL, SIM_CALLER);
  return (int)after_change(REAL(epoll_ctl)(epoll, operation, descriptor, event));
}

/* Blocking in the host would stop every simulated thread. The standard streams lead outside, so they may do that. */
static void await_readiness(int descriptor, short events, bool may_block, sim_site site) {
  const bool blocks = may_block && descriptor > STDERR_FILENO && (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0;
  struct pollfd asked = {.fd = descriptor, .events = events};
  await_answer(ask_poll, &(poll_question){&asked, 1}, blocks ? SIM_NEVER : 0, site);
}

ssize_t SIMULATED(read)(int descriptor, void *data, size_t size) {
  await_readiness(descriptor, POLLIN, true, SIM_CALLER);
  return after_change(REAL(read)(descriptor, data, size));
}

ssize_t SIMULATED(write)(int descriptor, const void *data, size_t size) {
  await_readiness(descriptor, POLLOUT, true, SIM_CALLER);
  return after_change(REAL(write)(descriptor, data, size));
}

ssize_t SIMULATED(recv)(int descriptor, void *data, size_t size, int flags) {
  await_readiness(descriptor, POLLIN, (flags & MSG_DONTWAIT) == 0, SIM_CALLER);
  return after_change(REAL(recv)(descriptor, data, size, flags));
}

ssize_t SIMULATED(send)(int descriptor, const void *data, size_t size, int flags) {
  await_readiness(descriptor, POLLOUT, (flags & MSG_DONTWAIT) == 0, SIM_CALLER);
  return after_change(REAL(send)(descriptor, data, size, flags));
}

int SIMULATED(eventfd_read)(int descriptor, eventfd_t *value) {
  return SIMULATED(read)(descriptor, value, sizeof *value) < 0 ? -1 : 0;
}

int SIMULATED(eventfd_write)(int descriptor, eventfd_t value) {
  return SIMULATED(write)(descriptor, &value, sizeof value) < 0 ? -1 : 0;
}

int SIMULATED(shutdown)(int descriptor, int how) { return (int)after_change(REAL(shutdown)(descriptor, how)); }

int SIMULATED(close)(int descriptor) {
  forget_timer(descriptor);
  return (int)after_change(REAL(close)(descriptor));
}
