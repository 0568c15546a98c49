/* Waiting for descriptors, and for one alarm. Events are those of poll(). */
#ifndef FILCH_PLATFORM_POLLER_H
#define FILCH_PLATFORM_POLLER_H

#include <filch/status.h>

typedef struct filch_poller {
  int epoll, alarm;
} filch_poller;

filch_status filch_poller_open(filch_poller *poller);
void filch_poller_close(const filch_poller *poller);

/* Replaces the last alarm. One in the past rings at once, and FILCH_NEVER_NS never does. */
void filch_poller_set_alarm(const filch_poller *poller, int64_t at_ns);

/* Has the descriptor reported once, when it is ready for any of the events. This replaces an earlier watch of the
 * descriptor. `is_new` says that there has been none since the last unwatch, and only saves a system call. */
filch_status filch_poller_watch(const filch_poller *poller, int descriptor, short events, bool is_new);
void filch_poller_unwatch(const filch_poller *poller, int descriptor);

enum { FILCH_POLLER_BATCH = 64, FILCH_POLLER_ALARM = -1, FILCH_POLLER_FAILURE = -1 };

typedef struct filch_poller_event {
  int descriptor; /* FILCH_POLLER_ALARM for the alarm, which comes again until it is set anew. */
  short events;   /* FILCH_POLLER_FAILURE after an error or a hang-up, which concern every waiter. */
} filch_poller_event;

/* Returns how many events it gave. */
size_t filch_poller_wait(const filch_poller *poller, filch_poller_event events[FILCH_POLLER_BATCH]);

/* Blocks the thread. FILCH_OK once the descriptor is ready, has failed or has hung up. */
filch_status filch_poll_descriptor(int descriptor, short events, int64_t deadline_ns);

#endif
