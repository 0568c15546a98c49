/* The seating plan on synthetic machines. */
#include <criterion/criterion.h>
#include <limits.h>
#include <string.h>

#include "tests/platform/plans.h"

static const filch_placement_request defaults = {0};
static hwloc_topology_t topology;

static void unload(void) {
  if (topology != NULL) hwloc_topology_destroy(topology);
  topology = NULL;
}

static void use_machine(const char *description, int cores, int cpus) {
  unload();
  topology = load_synthetic(description, cores, cpus);
}

/* Core n has CPUs 2n and 2n + 1. */
static void use_two_packages(void) { use_machine("pack:2 numa:1 l3:2 core:2 pu:2", 8, 16); }

static filch_placement plan_for(filch_placement_request request) {
  return plan(topology, NULL, FILCH_NO_QUOTA, request);
}

static filch_placement_request pinned(uint32_t workers) {
  return (filch_placement_request){.workers = workers, .pinning = FILCH_PIN_ON};
}

TestSuite(seating, .init = use_two_packages, .fini = unload);

Test(seating, gives_each_core_a_seat_on_machines_of_every_shape) {
  static const struct {
    const char *description;
    int cores, cpus;
    uint32_t seats, per_cache, per_node;
  } machines[] = {
      {"pu:1", 0, 1, 1, 1, 1},
      {"core:2 pu:2", 2, 4, 2, 2, 2},
      {"pu:6", 0, 6, 6, 6, 6},
      {"core:4 pu:2", 4, 8, 4, 4, 4},
      {"pack:2 pu:3", 0, 6, 6, 3, 6},
      {"pack:2 core:3 pu:1", 6, 6, 6, 3, 6},
      {"numa:4 core:2 pu:2", 8, 16, 8, 2, 2},
      {"pack:1 l2:3 core:4 pu:1", 12, 12, 12, 4, 12},
      {"l3:2 l2:4 core:1 pu:8", 8, 64, 8, 4, 8},
      {"pack:2 numa:2 l3:2 l2:8 l1:1 core:1 pu:2", 64, 128, 64, 8, 16},
      {"pack:2 l3:1 numa:2 core:7 pu:2", 28, 56, 28, 7, 14}, /* The cache is the outer one here. */
      {"pack:2 numa:1 l3:12 core:8 pu:2", 192, 384, 192, 8, 96},
  };
  for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
    use_machine(machines[i].description, machines[i].cores, machines[i].cpus);
    filch_placement placement = plan_for(defaults);
    cr_assert(placement.is_pinned, "%s", machines[i].description);
    cr_assert_eq(placement.workers, machines[i].seats, "%s", machines[i].description);
    cr_assert_eq(placement.parallelism, (uint32_t)machines[i].cpus, "%s", machines[i].description);
    const uint32_t widths[] = {machines[i].per_cache, machines[i].per_node};
    for (uint32_t seat = 0; seat < placement.workers; seat++) {
      for (uint32_t level = 0; level < 2; level++) {
        const uint32_t begin = seat - seat % widths[level];
        assert_near(&placement, seat, level, begin, begin + widths[level]);
      }
    }
    filch_seating_free(&placement);
    assert_every_size_is_balanced(topology, machines[i].seats);
  }
}

Test(seating, orders_seats_by_the_machine_and_not_by_cpu_number) {
  use_machine("pack:2 core:2 pu:2(indexes=0,4,2,6,1,5,3,7)", 4, 8);
  assert_seats_and_free(plan_for(defaults), "0,4 2,6 1,5 3,7");
}

Test(seating, keeps_to_the_allowed_threads_of_allowed_cores) {
  filch_placement placement = plan(topology, "1-4,14-15", FILCH_NO_QUOTA, defaults);
  cr_assert_eq(placement.parallelism, 6);
  assert_near(&placement, 1, 0, 0, 2);
  assert_near(&placement, 2, 0, 2, 3);
  assert_near(&placement, 2, 1, 0, 3);
  assert_near(&placement, 3, 1, 3, 4);
  assert_seats_and_free(placement, "1 2-3 4 14-15");
}

Test(seating, floats_when_the_quota_leaves_cores_unused) {
  assert_floats_and_free(plan(topology, NULL, 2, defaults), 2, 2);
  assert_floats_and_free(plan(topology, NULL, 2, (filch_placement_request){.workers = 5}), 5, 2);
  assert_seats_and_free(plan(topology, "0-3", 3, defaults), "0-1 2-3");
  assert_seats_and_free(plan(topology, NULL, 2, pinned(0)), "0-1 8-9");
}

Test(seating, pins_by_default_only_with_a_worker_for_each_core) {
  assert_floats_and_free(plan_for((filch_placement_request){.workers = 7}), 7, 16);
  assert_floats_and_free(plan_for((filch_placement_request){.workers = 9}), 9, 16);
  assert_floats_and_free(plan_for((filch_placement_request){.workers = 16}), 16, 16);
  assert_floats_and_free(plan_for((filch_placement_request){.pinning = FILCH_PIN_OFF}), 8, 16);
  assert_seats_and_free(plan_for((filch_placement_request){.workers = 8}), "0-1 2-3 4-5 6-7 8-9 10-11 12-13 14-15");
}

Test(seating, spreads_fewer_workers_over_packages_and_caches) {
  assert_seats_and_free(plan_for(pinned(2)), "0-1 8-9");
  assert_seats_and_free(plan_for(pinned(4)), "0-1 4-5 8-9 12-13");
}

Test(seating, doubles_up_first_where_a_hardware_thread_is_spare) {
  assert_seats_and_free(plan(topology, "0,2-4", FILCH_NO_QUOTA, pinned(4)), "0 2-3 2-3 4");
}

Test(seating, prefers_fast_cores) {
  use_machine("core:6 pu:1", 6, 6);
  const char *kinds[] = {"0-3", "4-5"};
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  for (int speed = 0; speed < 2; speed++) {
    hwloc_bitmap_list_sscanf(cpus, kinds[speed]);
    cr_assert_eq(hwloc_cpukinds_register(topology, cpus, speed, 0, NULL, 0), 0);
  }
  hwloc_bitmap_free(cpus);
  assert_seats_and_free(plan_for(pinned(1)), "4");
  assert_seats_and_free(plan_for(pinned(4)), "0 2 4 5");
  assert_seats_and_free(plan_for(pinned(8)), "0 1 2 3 4 4 5 5");
}

Test(seating, gives_each_listed_cpu_a_seat) {
  const int cpus[] = {9, 0, 1, 2};
  filch_placement_request request = {.cpus = cpus, .cpu_count = 4};
  assert_seats_and_free(plan_for(request), "0 1 2 9");
  assert_floats_and_free(plan(topology, NULL, 3, request), 3, 3);
  request.workers = 3;
  assert_floats_and_free(plan_for(request), 3, 4);
  request.pinning = FILCH_PIN_ON;
  assert_seats_and_free(plan_for(request), "0 2 9");
}

static bool is_refused(const int *cpus, size_t count) {
  const filch_placement_request request = {.cpus = cpus, .cpu_count = count};
  filch_placement placement;
  return try_plan(topology, "0-3", FILCH_NO_QUOTA, request, &placement) == FILCH_BAD_CPU && placement.machine == NULL;
}

Test(seating, refuses_a_bad_cpu_list) {
  cr_assert(is_refused((const int[]){0}, 0));
  cr_assert(is_refused(NULL, 1));
  cr_assert(is_refused((const int[]){1, 1}, 2));
  cr_assert(is_refused((const int[]){0, 4}, 2));
  cr_assert(is_refused((const int[]){-1}, 1));
  cr_assert(is_refused((const int[]){INT_MAX}, 1));
}

Test(seating, floats_without_a_topology_that_covers_the_mask) {
  assert_floats_and_free(plan(NULL, "0-2,7", FILCH_NO_QUOTA, pinned(0)), 4, 4);
  assert_floats_and_free(plan(topology, "14-17", FILCH_NO_QUOTA, pinned(0)), 4, 4);
}

Test(seating, copes_with_high_cpu_numbers_and_the_most_workers) {
  use_machine("core:2 pu:2(indexes=1023,1024,5000,8191)", 2, 4);
  assert_seats_and_free(plan_for(defaults), "1023-1024 5000,8191");
  assert_floats_and_free(plan(NULL, "0-8191", FILCH_NO_QUOTA, defaults), FILCH_MAX_WORKERS, 8192);
  use_two_packages();
  filch_placement placement = plan_for(pinned(FILCH_MAX_WORKERS));
  assert_near(&placement, FILCH_MAX_WORKERS - 1, 1, FILCH_MAX_WORKERS / 2, FILCH_MAX_WORKERS);
  filch_seating_free(&placement);
}

Test(seating, skips_the_topology_only_when_it_makes_no_difference) {
  const int cpus[] = {0, 1, 2};
  const filch_resources resources = {.allowed = hwloc_topology_get_allowed_cpuset(topology), .quota = FILCH_NO_QUOTA};
  uint32_t skipped = 0;
  for (uint32_t variant = 0; variant < 3 * 2 * 18; variant++) {
    const bool has_list = variant / 3 % 2 == 1;
    const filch_placement_request request = {.workers = variant / 6,
                                             .cpus = has_list ? cpus : NULL,
                                             .cpu_count = has_list ? 3 : 0,
                                             .pinning = (filch_pinning)(variant % 3)};
    if (filch_seating_needs_topology(&resources, &request)) continue;
    filch_placement blind = plan(NULL, "0-15", FILCH_NO_QUOTA, request);
    assert_floats_and_free(plan_for(request), blind.workers, blind.parallelism);
    filch_seating_free(&blind);
    skipped++;
  }
  cr_assert_gt(skipped, 0);
}

Test(seating, gives_a_single_core_two_workers_if_it_has_the_threads) {
  assert_floats_and_free(plan(topology, "2-3", FILCH_NO_QUOTA, defaults), 2, 2);
  assert_seats_and_free(plan(topology, "2-3", 1, defaults), "2-3");
  assert_seats_and_free(plan(topology, "2", FILCH_NO_QUOTA, defaults), "2");
  assert_seats_and_free(plan(topology, "2-4", FILCH_NO_QUOTA, defaults), "2-3 4");
  use_machine("core:1 pu:8", 1, 8);
  assert_floats_and_free(plan_for(defaults), 2, 8);
}

Test(seating, can_give_every_hardware_thread_a_seat) {
  const filch_placement_request request = {.counts_every_cpu = true};
  assert_seats_and_free(plan(topology, "0-3,9", FILCH_NO_QUOTA, request), "0 1 2 3 9");
  assert_floats_and_free(plan(topology, NULL, 11, request), 11, 11);
}

Test(seating, describes_itself_like_snprintf) {
  const char expected[] =
      "simulated machine: 2 packages, 2 NUMA nodes, 4 L3 caches, 8 cores, 16 CPUs\n"
      "usable: CPUs 0-1,9, quota of 3 CPUs\n"
      "2 workers, pinned\n"
      "  seat 0: CPUs 0-1\n"
      "  seat 1: CPU 9\n";
  filch_placement placement = plan(topology, "0-1,9", 3, defaults);
  cr_assert_eq(filch_placement_describe(&placement, NULL, 0), strlen(expected));
  for (size_t size = 1; size <= sizeof expected; size++) {
    char text[sizeof expected + 1];
    memset(text, '#', sizeof text);
    cr_assert_eq(filch_placement_describe(&placement, text, size), strlen(expected));
    cr_assert(strncmp(text, expected, size - 1) == 0 && text[size - 1] == '\0' && text[size] == '#', "size %zu", size);
  }
  filch_seating_free(&placement);
}
