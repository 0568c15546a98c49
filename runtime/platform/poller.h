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

/* Has the tag reported once, when the descriptor is ready. `*watch` is what ends the watch. */
filch_status filch_poller_watch(const filch_poller *poller, int descriptor, short events, void *tag, int *watch);
void filch_poller_unwatch(const filch_poller *poller, int descriptor, int watch);

enum { FILCH_POLLER_BATCH = 64 };

/* Returns how many tags it gave. The alarm's is null, and comes again until the alarm is set anew. */
size_t filch_poller_wait(const filch_poller *poller, void *tags[FILCH_POLLER_BATCH]);

/* Blocks the thread. FILCH_OK once the descriptor is ready, has failed or has hung up. */
filch_status filch_poll_descriptor(int descriptor, short events, int64_t deadline_ns);

#endif
