/* How the library's code comes to its end: by dlclose, or by exit. */
#ifndef FILCH_PLATFORM_EXIT_H
#define FILCH_PLATFORM_EXIT_H

#include <stdbool.h>

/* Comes before the first thread is started. */
void filch_exit_watch(void);

/* For a destructor with a priority. True at an exit where ending threads could do harm; never at dlclose. */
bool filch_exit_must_spare_threads(void);

#endif
