/* Marks a window in a protocol. Test builds pause or yield there; every other build compiles it to nothing. */
#ifndef FILCH_DEQUE_RACE_POINT_H
#define FILCH_DEQUE_RACE_POINT_H

#ifdef FILCH_RACE_POINTS
void filch_race_point(const char *name);
#define FILCH_RACE_POINT(name) filch_race_point(name)
#else
#define FILCH_RACE_POINT(name) ((void)0)
#endif

#endif
