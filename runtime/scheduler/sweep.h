/* One round of looking for work. */
#ifndef FILCH_SCHEDULER_SWEEP_H
#define FILCH_SCHEDULER_SWEEP_H

#include "runtime/scheduler/board.h"
#include "runtime/scheduler/caution.h"

/* A stolen task, or an offer that was taken up. */
typedef struct filch_loot {
  filch_detail_record *record;
  filch_offer *offer;
  filch_origin origin;
  int64_t sought_at_ns; /* When the sweep began. */
} filch_loot;

typedef struct filch_sweep_report {
  bool saw_work;     /* Someone whom the thief may rob was not quiet. */
  bool has_asked;    /* An answer is on its way. */
  bool lost_entry;   /* An entry went before the thief could take it. */
  uint64_t activity; /* Differs between two sweeps if any of them did anything slow in between. */
} filch_sweep_report;

/* Takes the first work that the wait admits. Asks victims that have nothing public, and forces those that are late. */
bool filch_sweep(filch_member *thief, const filch_wait *wait, filch_caution *caution, int64_t now_ns, filch_loot *loot,
                 filch_sweep_report *report);

#endif
