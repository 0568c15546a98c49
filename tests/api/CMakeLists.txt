# Programs written against a release, which between them use every public name. Never edit one: add a file for a new
# release's names.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  add_executable(api_${name} ${program})
  filch_compile_options(api_${name})
  target_link_libraries(api_${name} PRIVATE filch::fiber filch::deque)
  add_test(NAME api.${name} COMMAND api_${name})
  set_tests_properties(api.${name} PROPERTIES TIMEOUT 60)
endforeach()
add_test(NAME api.coverage COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/coverage)
