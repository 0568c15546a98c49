#include "runtime/fiber/reactor.h"

#include <stdlib.h>

#include "deque/assertion.h"
#include "runtime/platform/clock.h"
#include "runtime/pool/tuning.h"

/* ---- The heap, under the lock ---- */

static void put(filch_reactor *reactor, size_t heap_index, filch_timer *timer) {
  reactor->heap[heap_index] = timer;
  timer->heap_index = heap_index;
}

/* Fills a hole with the timer, which moves up or down to where it belongs. */
static void sift(filch_reactor *reactor, size_t hole, filch_timer *timer) {
  filch_timer **const heap = reactor->heap;
  for (; hole > 1 && heap[hole / 2]->due_ns > timer->due_ns; hole /= 2) put(reactor, hole, heap[hole / 2]);
  for (size_t child = 2 * hole; child <= reactor->count; hole = child, child *= 2) {
    child += child < reactor->count && heap[child + 1]->due_ns < heap[child]->due_ns;
    if (heap[child]->due_ns >= timer->due_ns) break;
    put(reactor, hole, heap[child]);
  }
  put(reactor, hole, timer);
}

static void take_out(filch_reactor *reactor, filch_timer *timer) {
  filch_timer *const last = reactor->heap[reactor->count--];
  if (last != timer) sift(reactor, timer->heap_index, last);
  timer->heap_index = 0;
}

static void set_alarm(filch_reactor *reactor, int64_t due_ns) {
  reactor->alarm_ns = due_ns;
  filch_poller_set_alarm(&reactor->poller, due_ns < FILCH_NEVER_NS - FILCH_TIMER_SLACK_NS
                                               ? due_ns + FILCH_TIMER_SLACK_NS
                                               : FILCH_NEVER_NS);
}

/* ---- Timers ---- */

bool filch_reactor_reserve(filch_reactor *reactor, size_t timers) {
  filch_lock_acquire(&reactor->lock);
  filch_timer **const grown =
      timers < reactor->capacity ? NULL : realloc(reactor->heap, 2 * timers * sizeof(filch_timer *));
  if (grown != NULL) {
    reactor->heap = grown;
    reactor->capacity = 2 * timers;
  }
  const bool has_room = timers < reactor->capacity;
  filch_lock_release(&reactor->lock);
  return has_room;
}

void filch_reactor_set(filch_reactor *reactor, filch_timer *timer, int64_t due_ns) {
  filch_lock_acquire(&reactor->lock);
  FILCH_ASSERT(timer->heap_index == 0 && reactor->count + 1 < reactor->capacity);
  timer->due_ns = due_ns;
  sift(reactor, ++reactor->count, timer);
  if (due_ns < reactor->alarm_ns) set_alarm(reactor, due_ns);
  filch_lock_release(&reactor->lock);
}

void filch_reactor_clear(filch_reactor *reactor, filch_timer *timer) {
  filch_lock_acquire(&reactor->lock);
  if (timer->heap_index != 0) take_out(reactor, timer);
  filch_lock_release(&reactor->lock);
}

/* ---- The thread ---- */

/* Callbacks run outside the lock, which each fiber takes as it wakes. If more are due, the alarm comes again. */
static bool answer_alarm(filch_reactor *reactor) {
  filch_timer due[FILCH_POLLER_BATCH];
  size_t count = 0;
  const int64_t now_ns = filch_clock_ns();
  filch_lock_acquire(&reactor->lock);
  while (count < FILCH_POLLER_BATCH && reactor->count > 0 && reactor->heap[1]->due_ns <= now_ns) {
    due[count++] = *reactor->heap[1];
    take_out(reactor, reactor->heap[1]);
  }
  set_alarm(reactor, reactor->count > 0 ? reactor->heap[1]->due_ns : FILCH_NEVER_NS);
  const bool goes_on = !reactor->is_stopping;
  filch_lock_release(&reactor->lock);
  for (size_t i = 0; i < count; i++) due[i].callback(due[i].argument);
  return goes_on;
}

static void react(void *argument) {
  filch_reactor *const reactor = argument;
  for (;;) {
    filch_poller_event events[FILCH_POLLER_BATCH];
    const size_t count = filch_poller_wait(&reactor->poller, events);
    for (size_t i = 0; i < count; i++) {
      if (events[i].descriptor != FILCH_POLLER_ALARM) {
        filch_descriptors_notify(&reactor->descriptors, &reactor->poller, events[i]);
      } else if (!answer_alarm(reactor)) {
        return;
      }
    }
  }
}

filch_status filch_reactor_start(filch_reactor *reactor, const filch_placement *placement) {
  reactor->alarm_ns = FILCH_NEVER_NS;
  filch_status status = filch_poller_open(&reactor->poller);
  if (status != FILCH_OK) return status;
  const filch_thread_request request = {.placement = placement,
                                        .seat = FILCH_NO_SEAT,
                                        .number = placement->workers,
                                        .stack_size = FILCH_MIN_STACK_SIZE,
                                        .main = react,
                                        .argument = reactor,
                                        .may_stand_by = true};
  status = filch_thread_start(&request, &reactor->thread);
  if (status != FILCH_OK) filch_poller_close(&reactor->poller);
  return status;
}

void filch_reactor_stop(filch_reactor *reactor) {
  filch_lock_acquire(&reactor->lock);
  reactor->is_stopping = true;
  set_alarm(reactor, 0);
  filch_lock_release(&reactor->lock);
  filch_thread_join(reactor->thread);
}

void filch_reactor_destroy(filch_reactor *reactor) {
  if (reactor->thread == NULL) return;
  filch_poller_close(&reactor->poller);
  free(reactor->heap);
}
