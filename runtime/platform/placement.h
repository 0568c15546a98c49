/* How many workers a runtime has, and where they run. A seat is the position of one worker: if the runtime is pinned, a
 * set of CPUs, usually one core's. A neighbourhood is a set of seats that are close together. */
#ifndef FILCH_PLATFORM_PLACEMENT_H
#define FILCH_PLATFORM_PLACEMENT_H

#include <filch/runtime.h>

/* A seat's neighbourhoods: the seats that share its last-level cache, those on its NUMA node, and all of them. */
enum { FILCH_NEIGHBOURHOODS = 3 };
#define FILCH_NO_SEAT UINT32_MAX

typedef struct filch_seat_range {
  uint32_t begin, end;
} filch_seat_range;

/* There is a seat for each worker. Seats are numbered so that every neighbourhood is a range. */
typedef struct filch_seat {
  filch_seat_range near[FILCH_NEIGHBOURHOODS]; /* Smallest first. Each contains this seat and the previous range. */
} filch_seat;

typedef struct filch_placement_request {
  uint32_t workers;      /* At most FILCH_MAX_WORKERS. 0: one for each allowed core or listed CPU, up to the quota. */
  bool counts_every_cpu; /* Each allowed CPU is taken for a core, as each listed one is. */
  bool has_caller;       /* One of the workers is a thread of the host's, and is never pinned. */
  const int *cpus;       /* Null for all that the process may use. */
  size_t cpu_count;
  filch_pinning pinning;
} filch_placement_request;

/* Constant once made. */
typedef struct filch_placement {
  uint32_t workers;     /* At least 1. */
  uint32_t parallelism; /* How many threads can run at once: the usable CPUs, up to the quota. At least 1. */
  bool is_pinned;
  filch_seat *seats;             /* Without pinning, every neighbourhood holds all the seats. */
  struct filch_machine *machine; /* Private to platform/. */
} filch_placement;

/* Returns FILCH_BAD_CPU or FILCH_NO_MEMORY on failure. If hwloc cannot read the machine, the workers are not pinned. */
filch_status filch_placement_create(const filch_placement_request *request, filch_placement *placement);
void filch_placement_destroy(filch_placement *placement);

/* Without privileges, a thread cannot start one of higher priority. This adds an idle thread, which from then on starts
 * the placement's threads for anyone whose priority differs from the calling thread's. False if it did not start. */
bool filch_placement_add_starter(filch_placement *placement);

/* The seat that is pinned on this CPU; or FILCH_NO_SEAT if none is, or several are. A table look-up. */
uint32_t filch_placement_seat_of_cpu(const filch_placement *placement, int32_t cpu);

/* A few lines on the machine, the mask, the quota and each seat's CPUs. Behaves like snprintf. */
size_t filch_placement_describe(const filch_placement *placement, char *text, size_t size);

#endif
