/* Decides whether a conflict is a new race, and prints it. */
#ifndef FILCH_RACES_REPORT_H
#define FILCH_RACES_REPORT_H

#include "races/access.h"

/* The earlier access is not ordered before the running strand's, and at least one of them writes. */
void filch_race_conflict(checker *self, const memory_access *access, stamp earlier, bool was_write);

size_t filch_race_count(void);

/* For a forked child, whose exit status is its own. */
void filch_race_forget_reports(void);

#endif
