# Builds each contender as a program, and tells the driver of it.

# With functions aligned to cache lines, where the linker happens to put one does not decide a comparison.
set(contender_flags -O2 -falign-functions=64)
set(host_main ${CMAKE_CURRENT_LIST_DIR}/host/main.c)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(contender_options target)
  filch_compile_options(${target})
  target_compile_options(${target} PRIVATE ${contender_flags})
endfunction()

function(add_contender_row fields)
  set_property(GLOBAL APPEND_STRING PROPERTY filch_contender_rows "    {${fields}},\n")
endfunction()

# add_contender(NAME SOURCES file... [VERSION text] [LIBRARIES library...] [ENVIRONMENT NAME=VALUE...])
function(add_contender name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" VERSION "SOURCES;LIBRARIES;ENVIRONMENT")
  set(target contender-${name})
  add_executable(${target} ${host_main} ${arg_SOURCES})
  contender_options(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE perf-host ${arg_LIBRARIES})
  add_dependencies(filch-perf ${target})

  list(TRANSFORM arg_ENVIRONMENT REPLACE ".+" "\"\\0\", ")
  list(JOIN arg_ENVIRONMENT "" settings)
  add_contender_row("\"${name}\", \"${arg_VERSION}\", \"$<TARGET_FILE:${target}>\", NULL, {${settings}NULL}")
endfunction()

# The driver names such a contender, with the packages that it needs, and skips it.
function(add_missing_contender name packages)
  add_contender_row("\"${name}\", \"\", NULL, \"${packages}\"")
endfunction()

function(write_contender_table)
  get_property(contender_rows GLOBAL PROPERTY filch_contender_rows)
  list(JOIN contender_flags " " flags)
  configure_file(driver/contenders.c.in contenders.c.in @ONLY)
  file(GENERATE OUTPUT contenders.c INPUT ${CMAKE_CURRENT_BINARY_DIR}/contenders.c.in)
  target_sources(filch-perf PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/contenders.c)
endfunction()
