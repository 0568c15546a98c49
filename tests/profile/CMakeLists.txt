if(NOT FILCH_BUILD_LAB)
  return()
endif()
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)

filch_add_test(NAME profile
  SOURCES
    fixture.c
    fixture_test.c
    graphs_test.c
    outline_test.c
    region_test.c
    threshold_test.c
    trace_test.c
  LIBRARIES filch_deque filch_platform filch_scheduler filch_lifecycle filch_observe filch_algorithms filch_groups filch_pool PkgConfig::JSON)
target_link_options(profile_test PRIVATE LINKER:--wrap=filch_clock_ns,--wrap=filch_clock_usage,--wrap=filch_futex_wait)

add_executable(profiled_program program.c)
filch_compile_options(profiled_program)
target_link_libraries(profiled_program PRIVATE filch::filch)
add_test(NAME profile.variables
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/variables $<TARGET_FILE:filch-lab> $<TARGET_FILE:profiled_program>)
set_tests_properties(profile.variables PROPERTIES TIMEOUT 300)
