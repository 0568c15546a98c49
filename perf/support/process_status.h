/* What Linux says of this process. */
#ifndef FILCH_PERF_SUPPORT_PROCESS_STATUS_H
#define FILCH_PERF_SUPPORT_PROCESS_STATUS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The number in a field of /proc/self/status. Sizes are in KiB. */
uint64_t process_status(const char *field);

#ifdef __cplusplus
}
#endif

#endif
