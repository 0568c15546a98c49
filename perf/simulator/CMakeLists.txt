# perf/simulate builds with the Makefile here. This target is gives clang-tidy its compile commands.
file(GLOB sources CONFIGURE_DEPENDS */*.c ${filch_SOURCE_DIR}/tests/simulator/programs/*.c)
add_library(simulator-sources OBJECT EXCLUDE_FROM_ALL ${sources})
filch_compile_options(simulator-sources)
target_link_libraries(simulator-sources PRIVATE PkgConfig::FILCH_HWLOC)
