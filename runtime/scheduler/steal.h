/* One steal round: choosing victims, and taking work from one. search.c decides when to make a round. */
#ifndef FILCH_SCHEDULER_STEAL_H
#define FILCH_SCHEDULER_STEAL_H

#include "runtime/scheduler/help_request.h"
#include "runtime/scheduler/search.h"

/* A task, a help request, or else a share of a broadcast. */
typedef struct filch_stolen_work {
  filch_detail_record *record;
  filch_help_request *request;
  uint32_t share;
  filch_origin origin;
  bool is_from_last_victim;
  int64_t sought_at_ns; /* When the round began. */
  const char *name;     /* Once it has run, like the next. */
  uint64_t cost;
} filch_stolen_work;

typedef struct filch_round {
  filch_member *thief;
  const filch_wait *wait;
  filch_backoff *backoff;
  int64_t now_ns;
  filch_stolen_work *work; /* Receives what is stolen. */

  /* What a round that stole nothing saw. They start as zero. */
  bool saw_work;     /* A victim that the wait admits was not quiet. */
  bool is_left_out;  /* A broadcast has just been sent, with no share for this thief. */
  bool has_asked;    /* A victim has been asked to publish its tasks. */
  bool lost_entry;   /* An entry went before the thief could take it. */
  uint64_t activity; /* Differs between two rounds if any such victim took a slow path in between. */

  size_t late_count; /* Victims that have been asked, and have not answered in time. */
  filch_raw_deque **late;
} filch_round;

/* Takes the first work that the wait admits. Asks victims that have nothing public, and forces those that are late. */
bool filch_steal_round(filch_round *round);

#endif
