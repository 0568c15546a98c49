/* The CPU quota that control groups put on the process. */
#ifndef FILCH_PLATFORM_CGROUP_H
#define FILCH_PLATFORM_CGROUP_H

#include <stdbool.h>
#include <stdint.h>

#define FILCH_NO_QUOTA UINT32_MAX

/* Finds the tightest v1 or v2 quota on the process's group and its visible ancestors, in CPUs, rounded up. A file that
 * cannot be read or parsed sets no limit. `root` goes before every path, and is "" for the real system. False without
 * memory. */
bool filch_cgroup_read_quota(const char *root, uint32_t *quota);

#endif
