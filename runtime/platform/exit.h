/* Tells exit from dlclose, for the library's destructor. dlclose unmaps the code, so the workers must be stopped first.
 * At exit, stopping them can be unsafe, and they may be left running. */
#ifndef FILCH_PLATFORM_EXIT_H
#define FILCH_PLATFORM_EXIT_H

#include <stdbool.h>

/* Call it before starting the first thread. */
void filch_exit_watch(void);

/* True at an exit where stopping threads could do harm, and never at dlclose. The answer is ready only for a destructor
 * that has a priority, since those run last. */
bool filch_exit_must_spare_threads(void);

#endif
