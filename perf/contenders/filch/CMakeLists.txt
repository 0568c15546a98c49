add_contender(
  filch
  VERSION ${filch_VERSION}
  SOURCES adapter.c counted_loop.c known_graph.c ${task_kernels} ${loop_kernels} ${algorithm_kernels}
          ${dependency_kernels} pipeline.c ${pipeline_kernels}
          ${kernel_directory}/search.c ${kernel_directory}/histogram.c
  LIBRARIES filch::filch)
add_contender_variant(filch-unpinned filch FILCH_PIN=off)
add_contender_variant(filch-profiled filch FILCH_PROFILE=/dev/null)
add_contender_builds(filch gcc LIBRARIES filch::filch)
add_contender_builds(filch clang LIBRARIES filch::filch)

# The rest differ only in how a spawn is compiled and linked.
add_contender(filch-clang COMPILER clang SOURCES adapter.c ${spawn_kernels} LIBRARIES filch::filch)

include(${filch_SOURCE_DIR}/cmake/Variants.cmake)
filch_library_form(perf-shared-filch SHARED)
add_contender(filch-shared SOURCES adapter.c ${spawn_kernels} LIBRARIES perf-shared-filch)

# The kernels are in a shared object of their own, since the linker would simplify their code in a program.
add_library(perf-pic-kernels SHARED adapter.c ${spawn_kernels})
contender_options(perf-pic-kernels)
target_link_libraries(perf-pic-kernels PUBLIC perf-shared-filch)
add_contender(filch-pic LIBRARIES perf-pic-kernels)
