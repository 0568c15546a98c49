filch_add_test(NAME platform
  SOURCES
    cgroup_test.c
    cpu_test.c
    futex_test.c
    heavy_fence_test.c
    host_masks_test.c
    lock_test.c
    masks.c
    placement_test.c
    plans.c
    process_test.c
    real_machines_test.c
    seating_test.c
    spinlock_test.c
    thread_test.c
  LIBRARIES filch_platform m)
set_source_files_properties(real_machines_test.c PROPERTIES
  COMPILE_DEFINITIONS "TOPOLOGY_DIRECTORY=\"${filch_SOURCE_DIR}/../shared/topologies\"")
