# The library in both forms.
if(BUILD_SHARED_LIBS)
  add_library(host_shared ALIAS filch)
  filch_library_form(host_static STATIC)
else()
  add_library(host_static ALIAS filch)
  filch_library_form(host_shared SHARED)
endif()

# These two link statically, since --wrap cannot reach into a shared library.
filch_add_test(NAME host
  SOURCES
    callers_test.c
    cpu_limits_test.c
    float_mode_test.c
    fork_test.c
    membarrier_test.c
    signal_test.c
    stack_test.c
    visitor_test.c
    wake_test.c
  LIBRARIES host_static m)
target_compile_options(host_test PRIVATE -frounding-math)
target_link_options(host_test PRIVATE LINKER:--wrap=filch_cgroup_read_quota)

filch_add_test(NAME host_starvation SOURCES faults.c starvation_test.c LIBRARIES host_static PkgConfig::FILCH_HWLOC)
foreach(function
    malloc calloc aligned_alloc free mmap mprotect munmap
    pthread_create pthread_join pthread_key_create pthread_setspecific
    hwloc_bitmap_alloc hwloc_bitmap_free hwloc_topology_init hwloc_topology_load hwloc_topology_destroy)
  target_link_options(host_starvation_test PRIVATE LINKER:--wrap=${function})
endforeach()

filch_add_test(NAME host_start SOURCES start_test.c LIBRARIES host_static)
target_link_options(host_start_test PRIVATE LINKER:--wrap=pthread_create)

filch_add_test(NAME host_guest
  SOURCES memory_test.c narrowing_test.c priority_test.c real_time_test.c
  LIBRARIES filch::fiber)

filch_add_test(NAME host_probing SOURCES probing_test.c LIBRARIES host_static PkgConfig::FILCH_HWLOC)
target_link_options(host_probing_test PRIVATE LINKER:--wrap=filch_memory_read_room,--wrap=hwloc_topology_init)

add_executable(host_plugin_host plugin_host.c)
filch_compile_options(host_plugin_host)
target_link_libraries(host_plugin_host PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

function(add_host_program_test name)
  add_test(NAME host_${name} COMMAND ${ARGN})
  set_tests_properties(host_${name} PROPERTIES TIMEOUT 120)
endfunction()

# A program and a library that it links each hold a copy, and each takes other parts of the archive.
add_library(host_second_copy SHARED plugin.c)
add_executable(host_two_copies two_copies.c)
foreach(target host_second_copy host_two_copies)
  filch_compile_options(${target})
  target_link_libraries(${target} PRIVATE host_static Threads::Threads)
endforeach()
target_link_libraries(host_two_copies PRIVATE host_second_copy)
add_host_program_test(two_copies host_two_copies)

# Unlike other stacks, those of a GNU C program with nested functions hold code.
add_executable(host_executable_stack executable_stack.c)
filch_compile_options(host_executable_stack)
target_link_libraries(host_executable_stack PRIVATE filch::fiber)
target_link_options(host_executable_stack PRIVATE LINKER:-z,execstack)
add_host_program_test(executable_stack host_executable_stack)

add_executable(host_exit_in_handler exit_in_handler.c)
filch_compile_options(host_exit_in_handler)
target_link_libraries(host_exit_in_handler PRIVATE host_static)
target_link_options(host_exit_in_handler PRIVATE LINKER:--wrap=pthread_create)
add_host_program_test(exit_in_handler host_exit_in_handler)

foreach(form static shared)
  add_executable(host_lifetime_${form} lifetime.c)
  add_library(host_plugin_${form} MODULE plugin.c)
  foreach(target host_lifetime_${form} host_plugin_${form})
    filch_compile_options(${target})
    target_link_libraries(${target} PRIVATE host_${form} Threads::Threads)
  endforeach()

  foreach(scenario
      constructor first_use_in_handler first_use_in_destructor task_blocked chunk_blocked others_spawning
      exit_in_stolen_task exit_in_stolen_chunk exit_in_own_task exit_in_loop exit_in_explicit_runtime
      main_exits_first main_exits_last)
    add_host_program_test(${form}_${scenario} host_lifetime_${form} ${scenario})
  endforeach()
  foreach(fate unloaded_last outlived unloaded_in_exit)
    add_host_program_test(${form}_plugin_${fate} host_plugin_host $<TARGET_FILE:host_plugin_${form}> ${fate})
  endforeach()
endforeach()

# libgomp binds the main thread in its constructor. gcc's library is used directly, so that any compiler will do.
execute_process(COMMAND gcc -print-file-name=libgomp.a
  OUTPUT_VARIABLE static_gomp OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(EXISTS "${static_gomp}" AND NOT CMAKE_CROSSCOMPILING)
  string(REGEX REPLACE "a$" "so" shared_gomp "${static_gomp}")
  foreach(form static shared)
    add_executable(host_openmp_${form} openmp.c)
    filch_compile_options(host_openmp_${form})
    target_link_libraries(host_openmp_${form} PRIVATE host_static ${${form}_gomp} ${CMAKE_DL_LIBS})
    add_host_program_test(openmp_${form} host_openmp_${form})
  endforeach()
  foreach(form plugin plugins)
    add_executable(host_openmp_${form} openmp.c)
    filch_compile_options(host_openmp_${form})
    target_compile_definitions(host_openmp_${form} PRIVATE "FILCH_LIBRARY=\"$<TARGET_FILE:host_shared>\"")
    target_include_directories(host_openmp_${form} PRIVATE ${filch_SOURCE_DIR}/include)
    target_link_libraries(host_openmp_${form} PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(host_openmp_${form} host_plugin_shared)
    add_host_program_test(openmp_${form} host_openmp_${form})
  endforeach()
  target_compile_definitions(host_openmp_plugin PRIVATE HOLDS_OPENMP)
  target_link_libraries(host_openmp_plugin PRIVATE ${static_gomp})
endif()
