#include "runtime/platform/poller.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "runtime/platform/clock.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/timespec.h"

static filch_status status_of_errno(void) {
  if (errno == EMFILE || errno == ENFILE || errno == ENOSPC) return FILCH_NO_DESCRIPTOR;
  return errno == ENOMEM ? FILCH_NO_MEMORY : FILCH_BAD_DESCRIPTOR;
}

static bool control(const filch_poller *poller, int operation, int descriptor, uint32_t events) {
  return epoll_ctl(poller->epoll, operation, descriptor, &(struct epoll_event){events, {.fd = descriptor}}) == 0;
}

filch_status filch_poller_open(filch_poller *poller) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  poller->epoll = epoll_create1(EPOLL_CLOEXEC);
  poller->alarm = poller->epoll >= 0 ? timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC) : -1;
  const filch_status status =
      poller->alarm >= 0 && control(poller, EPOLL_CTL_ADD, poller->alarm, EPOLLIN) ? FILCH_OK : status_of_errno();
  if (status != FILCH_OK) filch_poller_close(poller);
  filch_errno_guard_end(guard);
  return status;
}

void filch_poller_close(const filch_poller *poller) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  if (poller->alarm >= 0) close(poller->alarm);
  if (poller->epoll >= 0) close(poller->epoll);
  filch_errno_guard_end(guard);
}

void filch_poller_set_alarm(const filch_poller *poller, int64_t at_ns) {
  struct itimerspec setting = {0}; /* Zero disarms. */
  if (at_ns != FILCH_NEVER_NS) setting.it_value = filch_timespec_of(at_ns > 0 ? at_ns : 1);
  timerfd_settime(poller->alarm, TFD_TIMER_ABSTIME, &setting, NULL);
}

filch_status filch_poller_watch(const filch_poller *poller, int descriptor, short events, bool is_new) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  const uint32_t wanted = (uint16_t)events | EPOLLONESHOT;
  bool is_watched = control(poller, is_new ? EPOLL_CTL_ADD : EPOLL_CTL_MOD, descriptor, wanted);
  /* The hint is wrong if the descriptor was closed, and its number reused, while it was watched. */
  if (!is_watched && errno == (is_new ? EEXIST : ENOENT)) {
    is_watched = control(poller, is_new ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, descriptor, wanted);
  }
  const filch_status status = is_watched ? FILCH_OK : status_of_errno();
  filch_errno_guard_end(guard);
  return status;
}

void filch_poller_unwatch(const filch_poller *poller, int descriptor) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  (void)control(poller, EPOLL_CTL_DEL, descriptor, 0);
  filch_errno_guard_end(guard);
}

size_t filch_poller_wait(const filch_poller *poller, filch_poller_event events[FILCH_POLLER_BATCH]) {
  struct epoll_event raw[FILCH_POLLER_BATCH];
  const int count = epoll_wait(poller->epoll, raw, FILCH_POLLER_BATCH, -1);
  for (int i = 0; i < count; i++) {
    events[i].descriptor = raw[i].data.fd == poller->alarm ? FILCH_POLLER_ALARM : raw[i].data.fd;
    events[i].events = (short)(raw[i].events & (EPOLLERR | EPOLLHUP) ? FILCH_POLLER_FAILURE : (int)raw[i].events);
  }
  return count > 0 ? (size_t)count : 0;
}

filch_status filch_poll_descriptor(int descriptor, short events, int64_t deadline_ns) {
  if (descriptor < 0) return FILCH_BAD_DESCRIPTOR;
  const filch_errno_guard guard = filch_errno_guard_begin();
  struct pollfd asked = {.fd = descriptor, .events = events};
  int ready = 0;
  do {
    const int64_t now_ns = filch_clock_ns();
    const struct timespec left = filch_timespec_of(deadline_ns > now_ns ? deadline_ns - now_ns : 0);
    ready = ppoll(&asked, 1, deadline_ns != FILCH_NEVER_NS ? &left : NULL, NULL);
  } while (ready < 0 && errno == EINTR);
  filch_status status = ready < 0 ? status_of_errno() : FILCH_TIMED_OUT;
  if (ready > 0) status = asked.revents & POLLNVAL ? FILCH_BAD_DESCRIPTOR : FILCH_OK;
  filch_errno_guard_end(guard);
  return status;
}
