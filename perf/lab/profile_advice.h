/* What a profile suggests doing. */
#ifndef FILCH_PERF_LAB_PROFILE_ADVICE_H
#define FILCH_PERF_LAB_PROFILE_ADVICE_H

#include "perf/lab/page.h"
#include "perf/lab/profile.h"

/* Reports list only so many sites, those with the most work. */
enum { LISTED_SITES = 40 };

/* `cores` is the count to advise for, or 0 for none. */
void advise_on_profile(page *out, const profile *recorded, uint64_t cores);

/* What a site's entries are called: "tasks", "chunks" or "jobs". */
const char *site_entries(const site *place);

/* How many of a site's entries are in its first so many buckets. */
double site_entries_in(const site *place, size_t buckets);

/* The work that no site accounts for. */
double work_outside_tasks(const profile *recorded);

#endif
