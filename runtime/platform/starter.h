/* An idle thread that starts threads on behalf of others, so that they inherit its scheduling. */
#ifndef FILCH_PLATFORM_STARTER_H
#define FILCH_PLATFORM_STARTER_H

#include "runtime/platform/placement.h"

typedef struct filch_starter filch_starter;

/* Null if it could not be started. */
filch_starter *filch_starter_create(const filch_placement *placement);

/* Calls the function on the starter's thread, and waits for it. */
void filch_starter_call(filch_starter *starter, void (*function)(void *argument), void *argument);

/* Accepts null. */
void filch_starter_destroy(filch_starter *starter);

#endif
