# Plain programs, so that they also run under the sanitizers.
set(fiber_sources
  channel_cases.c
  closing_cases.c
  crossing_cases.c
  fairness_cases.c
  fork_join_cases.c
  holder_cases.c
  holding_cases.c
  main.c
  mixed_cases.c
  pool_cases.c
  progress_cases.c
  sharing_cases.c
  stress_cases.c
  sync_cases.c
  tier_cases.c
  wait_cases.c)
add_executable(fiber_cases ${fiber_sources})
filch_compile_options(fiber_cases)
target_link_libraries(fiber_cases PRIVATE filch::fiber m)
add_test(NAME fiber COMMAND fiber_cases)

add_executable(user_fiber_cases EXCLUDE_FROM_ALL ${fiber_sources})
filch_compile_options(user_fiber_cases)
target_compile_options(user_fiber_cases PRIVATE -fsanitize=thread)
target_link_options(user_fiber_cases PRIVATE -fsanitize=thread)
target_link_libraries(user_fiber_cases PRIVATE filch::fiber m)
set_tests_properties(fiber PROPERTIES TIMEOUT 300)

filch_add_test(NAME fiber_limits SOURCES limits_test.c LIBRARIES filch::fiber)
target_link_options(fiber_limits_test PRIVATE LINKER:--wrap=madvise,--wrap=ppoll,--wrap=pthread_create)

# These copies of three files have race points, and take the place of the library's.
add_executable(fiber_races main.c races.c stall_races.c trap.c ${PROJECT_SOURCE_DIR}/runtime/fiber/carrier.c
  ${PROJECT_SOURCE_DIR}/runtime/fiber/helping.c ${PROJECT_SOURCE_DIR}/runtime/fiber/stalls.c
  "$<FILTER:$<TARGET_OBJECTS:filch_fiber>,EXCLUDE,/(carrier|helping|stalls)\\.c\\.o$>")
filch_compile_options(fiber_races)
target_link_libraries(fiber_races PRIVATE pool_with_race_points filch_groups filch_platform filch_observe)
target_link_options(fiber_races PRIVATE LINKER:--wrap=filch_read_cpu_ns,--wrap=filch_read_is_runnable)
add_test(NAME fiber_races COMMAND fiber_races)
set_tests_properties(fiber_races PROPERTIES TIMEOUT 60)

if(NOT CMAKE_CXX_COMPILER)
  return()
endif()
add_executable(fiber_exceptions exceptions.cpp)
filch_compile_options(fiber_exceptions)
target_link_libraries(fiber_exceptions PRIVATE filch::fiber)
add_test(NAME fiber_exceptions COMMAND fiber_exceptions)
set_tests_properties(fiber_exceptions PROPERTIES TIMEOUT 60)
