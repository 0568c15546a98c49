/* The cores or CPUs to which seats can be pinned, and how many seats each gets. See placement.h for seats. */
#ifndef FILCH_PLATFORM_PIN_TARGETS_H
#define FILCH_PLATFORM_PIN_TARGETS_H

#include <hwloc.h>
#include <stdbool.h>
#include <stdint.h>

/* A core, or one listed CPU. */
typedef struct filch_pin_target {
  hwloc_obj_t object;
  uint32_t cpus;             /* How many of its hardware threads are usable. */
  uint32_t earlier_siblings; /* Targets before it on the same core. */
  uint32_t speed;            /* Higher on the fast cores of a hybrid chip. */
  uint32_t seats;
} filch_pin_target;

/* Fills `targets`, which has room for every usable CPU, in the order of the topology's tree. Returns how many. */
uint32_t filch_pin_targets_find(hwloc_topology_t topology, hwloc_const_bitmap_t usable, bool one_per_cpu,
                                filch_pin_target *targets);

/* Shares out the seats, so that the targets' counts differ by at most one. */
void filch_pin_targets_share(filch_pin_target *targets, uint32_t target_count, uint32_t seats);

#endif
