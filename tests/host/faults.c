#include "tests/host/faults.h"

#include <errno.h>
#include <hwloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static fault plan;     /* Under the mutex, like the next. It is disarmed while `first` is 0. */
static uint32_t calls; /* Of the planned kind. */
static _Atomic int64_t held;

void arm_fault(fault planned) {
  pthread_mutex_lock(&mutex);
  plan = planned;
  calls = 0;
  pthread_mutex_unlock(&mutex);
}

bool disarm_fault(void) {
  pthread_mutex_lock(&mutex);
  const bool has_struck = calls >= plan.first;
  plan.first = 0;
  pthread_mutex_unlock(&mutex);
  return has_struck;
}

int64_t count_held_resources(void) { return atomic_load_explicit(&held, memory_order_relaxed); }

static bool fails(fault_kind kind) {
  pthread_mutex_lock(&mutex);
  const bool counts = plan.first != 0 && plan.kind == kind;
  calls += counts;
  const bool is_due = counts && (plan.persists ? calls >= plan.first : calls == plan.first);
  pthread_mutex_unlock(&mutex);
  if (is_due) errno = ENOMEM;
  return is_due;
}

static void hold(int64_t change) { atomic_fetch_add_explicit(&held, change, memory_order_relaxed); }

static void *hold_block(void *block) {
  hold(block != NULL);
  return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names. */
#define WRAP(type, name, ...)      \
  type __real_##name(__VA_ARGS__); \
  type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) { return fails(FAULT_ALLOCATION) ? NULL : hold_block(__real_malloc(size)); }

WRAP(void *, calloc, size_t count, size_t size) {
  return fails(FAULT_ALLOCATION) ? NULL : hold_block(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
  return fails(FAULT_ALLOCATION) ? NULL : hold_block(__real_aligned_alloc(alignment, size));
}

WRAP(void, free, void *block) {
  hold(-(block != NULL));
  __real_free(block);
}

WRAP(hwloc_bitmap_t, hwloc_bitmap_alloc, void) {
  return fails(FAULT_ALLOCATION) ? NULL : hold_block(__real_hwloc_bitmap_alloc());
}

WRAP(void, hwloc_bitmap_free, hwloc_bitmap_t bitmap) {
  hold(-(bitmap != NULL));
  __real_hwloc_bitmap_free(bitmap);
}

WRAP(int, hwloc_topology_init, hwloc_topology_t *topology) {
  const int result = fails(FAULT_ALLOCATION) ? -1 : __real_hwloc_topology_init(topology);
  hold(result == 0);
  return result;
}

WRAP(int, hwloc_topology_load, hwloc_topology_t topology) {
  return fails(FAULT_ALLOCATION) ? -1 : __real_hwloc_topology_load(topology);
}

WRAP(void, hwloc_topology_destroy, hwloc_topology_t topology) {
  hold(-1);
  __real_hwloc_topology_destroy(topology);
}

WRAP(int, pthread_key_create, pthread_key_t *key, void (*destructor)(void *)) {
  return fails(FAULT_ALLOCATION) ? EAGAIN : __real_pthread_key_create(key, destructor);
}

WRAP(int, pthread_setspecific, pthread_key_t key, const void *value) {
  return fails(FAULT_ALLOCATION) ? ENOMEM : __real_pthread_setspecific(key, value);
}

WRAP(void *, mmap, void *address, size_t size, int protection, int flags, int file, off_t offset) {
  void *const mapping = fails(FAULT_MAPPING) ? MAP_FAILED : __real_mmap(address, size, protection, flags, file, offset);
  hold(mapping != MAP_FAILED);
  return mapping;
}

WRAP(int, mprotect, void *address, size_t size, int protection) {
  return fails(FAULT_MAPPING) ? -1 : __real_mprotect(address, size, protection);
}

WRAP(int, munmap, void *address, size_t size) {
  hold(-1);
  return __real_munmap(address, size);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*main)(void *), void *argument) {
  const int error = fails(FAULT_THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, main, argument);
  hold(error == 0);
  return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result) {
  hold(-1);
  return __real_pthread_join(thread, result);
}
/* NOLINTEND(bugprone-reserved-identifier) */
