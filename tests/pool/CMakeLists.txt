filch_add_test(NAME pool
  SOURCES
    backlog_test.c
    bad_input_test.c
    elastic_test.c
    fork_join_test.c
    full_test.c
    future_test.c
    idle_worker_test.c
    job_test.c
    map_test.c
    nesting_test.c
    order_test.c
    pinning_test.c
    process_test.c
    shutdown_test.c
  LIBRARIES filch::filch m)

# The layers that a pool's races cross are compiled again, with their race points.
add_library(pool_with_race_points OBJECT)
foreach(layer deque scheduler lifecycle pool)
  get_target_property(sources filch_${layer} SOURCES)
  get_target_property(directory filch_${layer} SOURCE_DIR)
  list(TRANSFORM sources PREPEND ${directory}/)
  target_sources(pool_with_race_points PRIVATE ${sources})
endforeach()
filch_compile_options(pool_with_race_points)
target_compile_definitions(pool_with_race_points PUBLIC FILCH_RACE_POINTS)
set(racy_layers pool_with_race_points filch_platform filch_observe)

filch_add_test(NAME pool_faults SOURCES fault_test.c ring_test.c LIBRARIES ${racy_layers})
target_link_options(pool_faults_test PRIVATE -Wl,--wrap=pthread_create,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc)

# A plain program, so that it also runs under ThreadSanitizer.
add_executable(pool_stress stress.c)
filch_compile_options(pool_stress)
target_link_libraries(pool_stress PRIVATE ${racy_layers})
add_test(NAME pool_stress COMMAND pool_stress)
set_tests_properties(pool_stress PROPERTIES TIMEOUT 300)
