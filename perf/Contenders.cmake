# Builds each contender as a program, and tells the driver of it.

# With functions aligned to cache lines, where the linker happens to put one does not decide a comparison.
set(contender_flags -O2 -falign-functions=64)
set(host_main ${CMAKE_CURRENT_LIST_DIR}/host/main.c)
set(with_compiler ${CMAKE_CURRENT_LIST_DIR}/contenders/with-compiler)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Sets NAME_compiler to its path, and NAME_version.
function(find_compiler name)
  find_program(${name}_compiler ${name})
  execute_process(COMMAND ${${name}_compiler} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  string(REGEX MATCH " [0-9]+\\.[0-9]+\\.[0-9]+" version "${banner}")
  set(${name}_version "${name}${version}" PARENT_SCOPE)
endfunction()
find_compiler(gcc)
find_compiler(clang)

function(contender_options target)
  filch_compile_options(${target})
  target_compile_options(${target} PRIVATE ${contender_flags})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

function(add_contender_row fields)
  set_property(GLOBAL APPEND_STRING PROPERTY filch_contender_rows "    {${fields}},\n")
endfunction()

function(add_program_row name version target)
  list(TRANSFORM ARGN REPLACE ".+" "\"\\0\", " OUTPUT_VARIABLE settings)
  list(JOIN settings "" settings)
  add_contender_row("\"${name}\", \"${version}\", \"$<TARGET_FILE:${target}>\", NULL, {${settings}NULL}")
endfunction()

# add_contender_variant(NAME CONTENDER NAME=VALUE...) is that contender's program, with another environment.
function(add_contender_variant name contender)
  add_program_row(${name} "" contender-${contender} ${ARGN})
endfunction()

# The driver names such a contender, with the packages that it needs, and skips it.
function(add_missing_contender name packages)
  add_contender_row("\"${name}\", \"\", NULL, \"${packages}\"")
endfunction()

# add_contender(NAME [SOURCES file...] [VERSION text] [COMPILER gcc|clang] [OPTIONS flag...] [LIBRARIES library...]
#               [ENVIRONMENT NAME=VALUE...])
function(add_contender name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "VERSION;COMPILER" "SOURCES;OPTIONS;LIBRARIES;ENVIRONMENT")
  if(arg_COMPILER AND NOT ${arg_COMPILER}_compiler)
    add_missing_contender(${name} ${arg_COMPILER})
    return()
  endif()

  set(target contender-${name})
  add_executable(${target} ${host_main} ${arg_SOURCES})
  contender_options(${target})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  target_link_options(${target} PRIVATE ${arg_OPTIONS})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} perf-host)
  if(arg_COMPILER)
    set(launcher ${with_compiler} ${${arg_COMPILER}_compiler})
    set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${launcher}" C_LINKER_LAUNCHER "${launcher}")
    set(arg_VERSION ${${arg_COMPILER}_version})
  endif()

  add_program_row(${name} "${arg_VERSION}" ${target} ${arg_ENVIRONMENT})
endfunction()

# add_contender_builds(NAME COMPILER [add_contender's arguments...]) adds NAME-COMPILER-O2 and NAME-COMPILER-O3, for the
# kernels whose speed depends on the vectoriser.
function(add_contender_builds name compiler)
  foreach(level O2 O3)
    add_contender(${name}-${compiler}-${level} COMPILER ${compiler} SOURCES adapter.c ${numeric_kernels}
                  OPTIONS -${level} ${ARGN})
  endforeach()
endfunction()

function(write_contender_table)
  get_property(contender_rows GLOBAL PROPERTY filch_contender_rows)
  list(JOIN contender_flags " " flags)
  configure_file(driver/contenders.c.in contenders.c.in @ONLY)
  file(GENERATE OUTPUT contenders.c INPUT ${CMAKE_CURRENT_BINARY_DIR}/contenders.c.in)
  target_sources(filch-perf PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/contenders.c)
endfunction()
