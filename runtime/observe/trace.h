/* The timeline: a bounded buffer of events, and its file. */
#ifndef FILCH_OBSERVE_TRACE_H
#define FILCH_OBSERVE_TRACE_H

#include <stdio.h>

#include "runtime/observe/thread_profile.h"

enum { FILCH_TRACE_CAPACITY = 250000 };

typedef struct filch_trace_event {
  int64_t start_ns, end_ns;
  const filch_site *site; /* A stolen task or a job. Null for a sleep. */
  uint32_t victim;
  uint32_t thread; /* The thread profile's number, which filch_trace_add() fills in. */
} filch_trace_event;

/* Under the thread profile's lock. It does nothing unless a trace is running. */
void filch_trace_add(const filch_thread_profile *thread, filch_trace_event event);

/* Gives the calling thread a row, if a trace is running. */
void filch_trace_note_thread(void);

/* A pool's job has ended on this thread. */
void filch_trace_job(uintptr_t job, int64_t start_ns);

/* Called before the trace's bit is set in filch_recordings. False if there is no memory. */
bool filch_trace_begin(void);

/* Called after that bit is cleared. With no file, the trace is dropped. */
void filch_trace_end(FILE *file);

#endif
