#ifndef FILCH_TESTS_WAKEUPS_RACE_POINTS_H
#define FILCH_TESTS_WAKEUPS_RACE_POINTS_H

/* A test may set this, before it starts a runtime, to have it called at each of the library's race points. */
extern void (*on_race_point)(const char *name);

#endif
