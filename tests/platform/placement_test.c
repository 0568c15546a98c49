/* Placement on the machine that runs the test. */
#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/platform/machine.h"
#include "tests/platform/masks.h"
#include "tests/support/latch.h"

static const filch_placement_request defaults = {0};

/* Takes a `filch_affinity *`, and leaves it alone on failure. */
static void find_process_cpus(void *cpus) {
  filch_placement placement;
  if (filch_placement_create(&defaults, &placement) != FILCH_OK) return;
  filch_affinity_from_bitmap(cpus, placement.machine->usable);
  filch_placement_destroy(&placement);
}

Test(placement, uses_the_mask_and_leaves_the_caller_as_it_was) {
  masks before;
  masks after;
  filch_affinity found = {0};
  read_masks(&before);
  errno = EDOM;
  find_process_cpus(&found);
  cr_assert_eq(errno, EDOM);
  read_masks(&after);
  cr_assert(same_masks(&before, &after));
  cr_assert(same_cpus(&found, &before.cpus));
}

Test(placement, never_leaves_a_narrowed_mask) {
  int cpus[2];
  const int cpu = cpus[list_own_cpus(cpus, 2) - 1];
  narrow_to_cpu(cpu);
  const filch_affinity expected = only_cpu(cpu);
  const filch_placement_request requests[] = {defaults, {.workers = 3}, {.workers = 3, .pinning = FILCH_PIN_ON}};
  for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
    filch_placement placement = place(requests[i]);
    cr_assert_eq(placement.workers, i == 0 ? 1 : 3);
    cr_assert_eq(placement.parallelism, 1);
    cr_assert_eq(placement.is_pinned, i != 1);
    masks seen;
    run_on_seat(&placement, placement.workers - 1, read_masks, &seen);
    cr_assert(same_cpus(&seen.cpus, &expected));
    filch_placement_destroy(&placement);
  }
  filch_placement refused;
  const filch_placement_request outside = {.cpus = (const int[]){cpu ^ 1}, .cpu_count = 1};
  cr_assert_eq(filch_placement_create(&outside, &refused), FILCH_BAD_CPU);
}

static void *find_from_cpu(void *cpus) {
  filch_affinity *own = cpus;
  if (sched_setaffinity(0, sizeof own->sets, own->sets) == 0) find_process_cpus(own);
  return NULL;
}

Test(placement, unites_the_masks_of_the_main_and_the_calling_thread) {
  int cpus[2];
  require_two_cpus(cpus);
  narrow_to_cpu(cpus[0]);
  filch_affinity found = only_cpu(cpus[1]);
  filch_affinity expected = found;
  CPU_SET_S((size_t)cpus[0], sizeof expected.sets, expected.sets);
  run_on_outside_thread(find_from_cpu, &found);
  cr_assert(same_cpus(&found, &expected));
}

static void await(void *gate) { latch_wait(gate); }

Test(placement, counts_a_pinned_thread_of_ours_with_the_mask_of_its_host) {
  int cpus[2];
  require_two_cpus(cpus);
  masks host;
  read_masks(&host);
  filch_placement placement = place((filch_placement_request){.cpus = cpus, .cpu_count = 2});
  /* If every thread had the same CPU, the whole process would have been narrowed. */
  latch may_end = LATCH_CLOSED;
  filch_thread *const other =
      start_on_seat(&placement, filch_placement_seat_of_cpu(&placement, cpus[1]), await, &may_end);
  narrow_to_cpu(cpus[0]);
  filch_affinity found = {0};
  run_on_seat(&placement, filch_placement_seat_of_cpu(&placement, cpus[0]), find_process_cpus, &found);
  cr_assert(same_cpus(&found, &host.cpus));
  latch_open(&may_end);
  filch_thread_join(other);
  filch_placement_destroy(&placement);
}

Test(placement, keeps_cpus_above_1024) {
  hwloc_bitmap_t original = hwloc_bitmap_alloc();
  hwloc_bitmap_t copy = hwloc_bitmap_alloc();
  cr_assert_eq(hwloc_bitmap_list_sscanf(original, "0,1023-1025,8191"), 0);
  filch_affinity cpus;
  filch_affinity_from_bitmap(&cpus, original);
  cr_assert_eq(count_cpus(&cpus), 5);
  cr_assert(filch_affinity_to_bitmap(&cpus, copy));
  cr_assert(hwloc_bitmap_isequal(original, copy));
  hwloc_bitmap_free(original);
  hwloc_bitmap_free(copy);
}

static int compare_digests(const void *left, const void *right) {
  const filch_affinity_digest *const a = left;
  const filch_affinity_digest *const b = right;
  return (*a > *b) - (*a < *b);
}

/* The empty mask, each single CPU, and each pair that is a word or half the machine apart, as a core's CPUs may be. */
Test(placement, likely_masks_have_different_digests) {
  static const size_t distances[] = {0, 64, FILCH_MAX_CPUS / 2};
  static filch_affinity_digest digests[3 * FILCH_MAX_CPUS];
  size_t count = 0;
  digests[count++] = filch_affinity_digest_of(&(filch_affinity){0});
  for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
    for (size_t cpu = 0; cpu + distances[i] < FILCH_MAX_CPUS; cpu++) {
      filch_affinity cpus = only_cpu((int)cpu);
      CPU_SET_S(cpu + distances[i], sizeof cpus.sets, cpus.sets);
      digests[count++] = filch_affinity_digest_of(&cpus);
    }
  }
  qsort(digests, count, sizeof *digests, compare_digests);
  size_t collisions = 0;
  for (size_t i = 1; i < count; i++) collisions += digests[i] == digests[i - 1];
  cr_assert_eq(collisions, 0);
}

Test(placement, a_simulated_machine_neither_enlarges_the_default_nor_binds) {
  int cpu = 0;
  list_own_cpus(&cpu, 1);
  narrow_to_cpu(cpu);
  cr_assert_eq(setenv("HWLOC_SYNTHETIC", "pack:2 core:4 pu:2", 1), 0); /* NOLINT(concurrency-mt-unsafe) */
  filch_placement placement = place(defaults);
  cr_assert_eq(placement.workers, 1);
  filch_placement_destroy(&placement);

  placement = place((filch_placement_request){.workers = 8, .pinning = FILCH_PIN_ON});
  cr_assert(placement.is_pinned && placement.parallelism == 1 && placement.seats[7].near[0].begin == 4);
  masks seen;
  run_on_seat(&placement, 7, read_masks, &seen);
  const filch_affinity expected = only_cpu(cpu);
  cr_assert(same_cpus(&seen.cpus, &expected));
  filch_placement_destroy(&placement);
}

static void *find_with_cancellation_pending(void *cpus) {
  pthread_cancel(pthread_self());
  find_process_cpus(cpus);
  return NULL;
}

Test(placement, may_be_made_by_many_threads_at_once_and_is_no_cancellation_point) {
  enum { THREADS = 6 };
  static filch_affinity found[THREADS];
  masks host;
  read_masks(&host);
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    cr_assert_eq(pthread_create(&threads[i], NULL, find_with_cancellation_pending, &found[i]), 0);
  }
  for (size_t i = 0; i < THREADS; i++) {
    void *result = NULL;
    cr_assert_eq(pthread_join(threads[i], &result), 0);
    cr_assert_neq(result, PTHREAD_CANCELED);
    cr_assert(same_cpus(&found[i], &host.cpus));
  }
}

static void *find_on_thread(void *cpus) {
  find_process_cpus(cpus);
  return NULL;
}

static bool places_floating_workers(void *unused) {
  (void)unused;
  filch_placement placement;
  return filch_placement_create(&defaults, &placement) == FILCH_OK && !placement.is_pinned;
}

/* A named pipe in place of a topology file holds the other thread inside hwloc. */
Test(placement, floats_in_a_child_that_was_forked_during_a_load) {
  char directory[] = "/tmp/filch-placement-XXXXXX";
  char path[sizeof directory + sizeof "/pipe"];
  cr_assert_not_null(mkdtemp(directory));
  snprintf(path, sizeof path, "%s/pipe", directory);
  cr_assert_eq(mkfifo(path, 0600), 0);
  cr_assert_eq(setenv("HWLOC_XMLFILE", path, 1), 0); /* NOLINT(concurrency-mt-unsafe) */
  filch_affinity found = {0};
  pthread_t loader;
  cr_assert_eq(pthread_create(&loader, NULL, find_on_thread, &found), 0);
  const int writer = open(path, O_WRONLY | O_CLOEXEC);
  cr_assert_geq(writer, 0);
  unlink(path);
  rmdir(directory);

  cr_assert(holds_in_child(places_floating_workers, NULL));
  close(writer);
  cr_assert_eq(pthread_join(loader, NULL), 0);
  cr_assert_gt(count_cpus(&found), 0);
}
