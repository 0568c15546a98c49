# The quick part. .ci/races has both compilers, more seeds, the correct programs and the examples.
if(NOT TARGET filch-races)
  return()
endif()

function(add_races_program name)
  add_executable(races_${name} ${ARGN})
  filch_compile_options(races_${name})
  target_link_libraries(races_${name} PRIVATE filch::races)
endfunction()

add_races_program(racy racy.c)
add_test(NAME races.reports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-reports $<TARGET_FILE:races_racy>)
set_tests_properties(races.reports PROPERTIES TIMEOUT 300)

# These are built only on request. They are here for clang-tidy.
add_races_program(random EXCLUDE_FROM_ALL random_races.c random_program.c)
add_races_program(clean EXCLUDE_FROM_ALL
  clean/algorithms.c clean/groups.c clean/locks.c clean/main.c clean/memory.c clean/pools.c clean/scratch.c
  clean/signals.c)
add_races_program(plugin EXCLUDE_FROM_ALL plugin.c plugin_host.c)
if(CMAKE_CXX_COMPILER)
  add_races_program(racy_cxx EXCLUDE_FROM_ALL racy.cpp)
  add_races_program(clean_cxx EXCLUDE_FROM_ALL clean.cpp)
endif()
