/* How many of a loop's indices run on the same core as in its last call. Keeping the count takes no virtual time. */
#ifndef FILCH_SIMULATOR_LOCALITY_H
#define FILCH_SIMULATOR_LOCALITY_H

#include <stddef.h>

enum { LOCALITY_LOOPS = 3 };

void locality_note(size_t loop, size_t begin, size_t end);
void locality_restart(void);

/* Negative if no index has run twice. */
double locality_share(void);

#endif
