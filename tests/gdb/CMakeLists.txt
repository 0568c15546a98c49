# The script needs the library's debug information.
if(NOT CMAKE_BUILD_TYPE MATCHES "Deb")
  return()
endif()
add_executable(gdb_scenes scenes.c)
filch_compile_options(gdb_scenes)
target_link_libraries(gdb_scenes PRIVATE filch::filch)
add_test(NAME gdb COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:gdb_scenes>)
set_tests_properties(gdb PROPERTIES TIMEOUT 300)
