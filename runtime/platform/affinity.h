/* The kernel's CPU masks. They have a fixed size, so that they can be used where nothing may allocate or fail. */
#ifndef FILCH_PLATFORM_AFFINITY_H
#define FILCH_PLATFORM_AFFINITY_H

#include <hwloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* The most CPUs that a Linux kernel can be configured for. */
enum { FILCH_MAX_CPUS = 8192 };

typedef struct filch_affinity {
  cpu_set_t sets[FILCH_MAX_CPUS / CPU_SETSIZE];
} filch_affinity;

/* A hash of a mask, for telling whether a thread's has changed without keeping a kilobyte for each thread. */
typedef uint64_t filch_affinity_digest;

/* Both give an empty mask if the kernel refuses. An id of 0 is the calling thread. */
void filch_affinity_read(filch_affinity *affinity, pid_t thread_id);
void filch_affinity_read_handle(filch_affinity *affinity, pthread_t thread);

/* Service filters kill a process for setting a mask, so this does nothing if the thread has it already, or if it is
 * empty. Returns whether the thread has it. */
bool filch_affinity_apply(const filch_affinity *affinity, pthread_t thread);

/* The same, for a thread whose present mask is known. */
bool filch_affinity_replace(filch_affinity_digest present, const filch_affinity *affinity, pthread_t thread);

filch_affinity_digest filch_affinity_digest_of(const filch_affinity *affinity);
filch_affinity_digest filch_affinity_read_digest(pthread_t thread);

uint32_t filch_affinity_count(const filch_affinity *affinity);
bool filch_affinity_equals(const filch_affinity *a, const filch_affinity *b);
bool filch_affinity_includes(const filch_affinity *whole, const filch_affinity *part);
void filch_affinity_intersect(filch_affinity *affinity, const filch_affinity *other);
void filch_affinity_unite(filch_affinity *affinity, const filch_affinity *other);

/* False without memory. */
bool filch_affinity_to_bitmap(const filch_affinity *affinity, hwloc_bitmap_t bitmap);

void filch_affinity_from_bitmap(filch_affinity *affinity, hwloc_const_bitmap_t bitmap);

#endif
