# Each of these contenders runs a program: the compress example, or pigz with the same level and size of block.
pkg_check_modules(ZLIB IMPORTED_TARGET zlib)
find_program(pigz_program pigz)
if(NOT ZLIB_FOUND)
  add_missing_contender(compress zlib1g-dev)
  add_missing_contender(pigz "pigz and zlib1g-dev")
  return()
endif()

add_executable(perf-compress ${filch_SOURCE_DIR}/examples/compress.c ${filch_SOURCE_DIR}/examples/support/command.c)
contender_options(perf-compress)
target_link_libraries(perf-compress PRIVATE filch::filch PkgConfig::ZLIB)

set(example $<TARGET_FILE:perf-compress>)
add_contender(compress VERSION "zlib ${ZLIB_VERSION}" SOURCES compress.c
              ENVIRONMENT COMPRESSOR=${example} SAMPLE=${example})
add_dependencies(contender-compress perf-compress)
if(pigz_program)
  add_program_row(pigz "" contender-compress COMPRESSOR=${pigz_program} SAMPLE=${example})
else()
  add_missing_contender(pigz pigz)
endif()
