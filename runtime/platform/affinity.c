#include "runtime/platform/affinity.h"

#include <string.h>

void filch_affinity_read(filch_affinity *affinity, pid_t thread_id) {
  if (sched_getaffinity(thread_id, sizeof affinity->sets, affinity->sets) != 0) *affinity = (filch_affinity){0};
}

void filch_affinity_read_handle(filch_affinity *affinity, pthread_t thread) {
  if (pthread_getaffinity_np(thread, sizeof affinity->sets, affinity->sets) != 0) *affinity = (filch_affinity){0};
}

bool filch_affinity_apply(const filch_affinity *affinity, pthread_t thread) {
  return filch_affinity_replace(filch_affinity_read_digest(thread), affinity, thread);
}

bool filch_affinity_replace(filch_affinity_digest present, const filch_affinity *affinity, pthread_t thread) {
  if (filch_affinity_count(affinity) == 0) return false;
  return filch_affinity_digest_of(affinity) == present ||
         pthread_setaffinity_np(thread, sizeof affinity->sets, affinity->sets) == 0;
}

/* Each step can be undone, so masks that differ in a single word never collide. Others do once in 2^64. */
filch_affinity_digest filch_affinity_digest_of(const filch_affinity *affinity) {
  uint64_t digest = 0;
  for (size_t offset = 0; offset < sizeof *affinity; offset += sizeof digest) {
    uint64_t word = 0;
    memcpy(&word, (const char *)affinity + offset, sizeof word);
    digest ^= word;
    for (uint32_t round = 0; round < 2; round++) digest = (digest ^ digest >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    digest ^= digest >> 32;
  }
  return digest;
}

filch_affinity_digest filch_affinity_read_digest(pthread_t thread) {
  filch_affinity affinity;
  filch_affinity_read_handle(&affinity, thread);
  return filch_affinity_digest_of(&affinity);
}

uint32_t filch_affinity_count(const filch_affinity *affinity) {
  return (uint32_t)CPU_COUNT_S(sizeof affinity->sets, affinity->sets);
}

bool filch_affinity_equals(const filch_affinity *a, const filch_affinity *b) {
  return CPU_EQUAL_S(sizeof a->sets, a->sets, b->sets);
}

bool filch_affinity_includes(const filch_affinity *whole, const filch_affinity *part) {
  filch_affinity common = *part;
  filch_affinity_intersect(&common, whole);
  return filch_affinity_equals(&common, part);
}

void filch_affinity_intersect(filch_affinity *affinity, const filch_affinity *other) {
  CPU_AND_S(sizeof affinity->sets, affinity->sets, affinity->sets, other->sets);
}

void filch_affinity_unite(filch_affinity *affinity, const filch_affinity *other) {
  CPU_OR_S(sizeof affinity->sets, affinity->sets, affinity->sets, other->sets);
}

bool filch_affinity_to_bitmap(const filch_affinity *affinity, hwloc_bitmap_t bitmap) {
  hwloc_bitmap_zero(bitmap);
  for (unsigned cpu = 0, left = filch_affinity_count(affinity); left > 0; cpu++) {
    if (!CPU_ISSET_S(cpu, sizeof affinity->sets, affinity->sets)) continue;
    if (hwloc_bitmap_set(bitmap, cpu) != 0) return false;
    left--;
  }
  return true;
}

void filch_affinity_from_bitmap(filch_affinity *affinity, hwloc_const_bitmap_t bitmap) {
  CPU_ZERO_S(sizeof affinity->sets, affinity->sets);
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    CPU_SET_S((size_t)cpu, sizeof affinity->sets, affinity->sets);
  }
}
