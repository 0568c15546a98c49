add_library(stress_graphs OBJECT
  blockers.c dependencies.c fibers.c gatherings.c graph.c groups.c jitter.c loops.c main.c node.c pipelines.c pools.c
  round.c sort.c tasks.c world.c)
filch_compile_options(stress_graphs)
target_link_libraries(stress_graphs PUBLIC Threads::Threads m)

# The library is compiled again, with its race points and assertions.
add_executable(stress)
filch_compile_options(stress)
target_compile_definitions(stress PRIVATE FILCH_RACE_POINTS FILCH_ASSERTIONS)
target_link_libraries(stress PRIVATE stress_graphs filch_platform)
foreach(layer deque scheduler lifecycle observe algorithms groups pool fiber)
  get_target_property(directory filch_${layer} SOURCE_DIR)
  get_target_property(sources filch_${layer} SOURCES)
  list(TRANSFORM sources PREPEND ${directory}/)
  target_sources(stress PRIVATE ${sources})
endforeach()

add_test(NAME stress COMMAND stress --seconds 10)
set_tests_properties(stress PROPERTIES TIMEOUT 300)
