# A user's programs: built with ThreadSanitizer, whether or not the library is. .ci/sanitizers builds and runs them.
function(add_sanitized_program name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  filch_compile_options(${name})
  target_compile_options(${name} PRIVATE -fsanitize=thread)
  target_link_options(${name} PRIVATE -fsanitize=thread)
  target_link_libraries(${name} PRIVATE filch::filch Threads::Threads m)
endfunction()

add_sanitized_program(user_races pairs.c races.c)

file(GLOB stress_sources CONFIGURE_DEPENDS ../stress/*.c)
add_sanitized_program(user_stress ${stress_sources})
target_link_libraries(user_stress PRIVATE filch::fiber)
