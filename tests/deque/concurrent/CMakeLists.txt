# Plain executables that need only libc.
function(add_deque_program name)
  add_executable(${name} ${ARGN})
  filch_compile_options(${name})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

get_target_property(deque_sources filch_deque SOURCES)
list(TRANSFORM deque_sources PREPEND ${filch_SOURCE_DIR}/deque/)
add_deque_program(deque_interleavings actor.c interleavings.c ../ring_memory.c ${deque_sources})
target_compile_definitions(deque_interleavings PRIVATE FILCH_RACE_POINTS)
target_link_options(deque_interleavings PRIVATE LINKER:--wrap=aligned_alloc,--wrap=free)

add_deque_program(deque_stress stress.c)
target_link_libraries(deque_stress PRIVATE filch_deque)

add_deque_program(deque_c11_driver c11_driver.c)

add_test(NAME deque_interleavings COMMAND deque_interleavings)
add_test(NAME deque_stress_split COMMAND deque_stress split)
add_test(NAME deque_stress_fenced COMMAND deque_stress fenced)
add_test(NAME deque_c11_driver COMMAND deque_c11_driver)
set_tests_properties(deque_interleavings deque_stress_split deque_stress_fenced deque_c11_driver
  PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
