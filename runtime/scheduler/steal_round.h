/* One round of looking for work. */
#ifndef FILCH_SCHEDULER_STEAL_ROUND_H
#define FILCH_SCHEDULER_STEAL_ROUND_H

#include "runtime/scheduler/backoff.h"
#include "runtime/scheduler/request_list.h"

/* A stolen task, or an request that was taken up. */
typedef struct filch_stolen_work {
  filch_detail_record *record;
  filch_help_request *request;
  filch_origin origin;
  const char *name;
  int64_t sought_at_ns; /* When the round began. */
} filch_stolen_work;

typedef struct filch_round_report {
  bool saw_work;     /* Someone whom the thief may rob was not quiet. */
  bool has_asked;    /* An answer is on its way. */
  bool lost_entry;   /* An entry went before the thief could take it. */
  uint64_t activity; /* Differs between two rounds if any of them did anything slow in between. */
} filch_round_report;

/* Takes the first work that the wait admits. Asks victims that have nothing public, and forces those that are late. */
bool filch_steal_round(filch_member *thief, const filch_wait *wait, filch_backoff *backoff, int64_t now_ns,
                       filch_stolen_work *work, filch_round_report *report);

#endif
