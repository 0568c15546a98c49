# What .ci/platforms runs where Criterion is not to be had. The ordinary build runs only the cases of this directory.
add_custom_target(portable_tests)

# add_portable_test(NAME TARGET [ARGUMENT...])
function(add_portable_test name target)
  add_dependencies(portable_tests ${target})
  add_test(NAME portable.${name} COMMAND ${target} ${ARGN})
  set_tests_properties(portable.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

function(add_portable_program name)
  add_executable(portable_${name} ${ARGN})
  filch_compile_options(portable_${name})
  target_link_libraries(portable_${name} PRIVATE filch::fiber Threads::Threads)
endfunction()

# They call functions that a shared library hides.
if(NOT BUILD_SHARED_LIBS)
  add_portable_program(cases ../fiber/main.c names.c stacks.c timed_waits.c)
  add_portable_test(cases portable_cases)
endif()

if(api IN_LIST FILCH_PORTABLE_TESTS)
  file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${filch_SOURCE_DIR}/tests/api ../api/*.c)
  list(TRANSFORM programs REPLACE "\\.c$" "")
  foreach(program IN LISTS programs)
    if(TARGET api_${program})
      add_portable_test(${program} api_${program})
    endif()
  endforeach()
endif()

if(fiber IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_test(fiber fiber_cases)
endif()

# With the ordinary library, which saves building one with race points.
if(stress IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_program(stress)
  target_link_libraries(portable_stress PRIVATE stress_graphs)
  add_portable_test(stress portable_stress --seconds 3 --most-workers 32)
endif()

if(deque IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_test(deque_interleavings deque_interleavings)
  add_portable_test(deque_split deque_stress split)
  add_portable_test(deque_fenced deque_stress fenced)
  add_portable_test(deque_c11_driver deque_c11_driver)
endif()

if(exit IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_program(exit_in_handler ../host/exit_in_handler.c)
  target_link_options(portable_exit_in_handler PRIVATE -static LINKER:--wrap=pthread_create)
  add_portable_test(exit_in_handler portable_exit_in_handler)

  add_portable_program(lifetime ../host/lifetime.c)
  foreach(scenario
      constructor first_use_in_handler first_use_in_destructor task_blocked others_spawning exit_in_stolen_task
      main_exits_first main_exits_last)
    add_portable_test(${scenario} portable_lifetime ${scenario})
  endforeach()
endif()

if(cxx IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_program(thread_locals_at_exit ../core/headers/scratch.cpp)
  add_portable_test(thread_locals_at_exit portable_thread_locals_at_exit)
  add_portable_test(exceptions fiber_exceptions)
endif()

if(plugin IN_LIST FILCH_PORTABLE_TESTS)
  add_library(portable_plugin MODULE ../host/plugin.c)
  filch_compile_options(portable_plugin)
  target_link_libraries(portable_plugin PRIVATE filch::filch)
  add_executable(portable_plugin_host plugin_host.c)
  filch_compile_options(portable_plugin_host)
  add_dependencies(portable_plugin_host portable_plugin)
  add_portable_test(plugin portable_plugin_host $<TARGET_FILE:portable_plugin>)
endif()

# A user's build includes the race finder wherever it is offered.
if(races IN_LIST FILCH_PORTABLE_TESTS)
  add_portable_program(race ../package/consumer/race.c)
  target_link_libraries(portable_race PRIVATE filch::races)
  add_portable_test(race portable_race)
  set_tests_properties(portable.race PROPERTIES PASS_REGULAR_EXPRESSION "data race")
endif()
