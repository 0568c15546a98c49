#include "runtime/platform/cgroup.h"

/* The simulated machine has no quota, whatever the host has. */
bool filch_cgroup_read_quota(const char *root, uint32_t *quota) {
  (void)root;
  *quota = FILCH_NO_QUOTA;
  return true;
}
