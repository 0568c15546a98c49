# The race finder. It is always an archive, which stands in for parts of filch and libc through the linker's --wrap.
set(sources
  access.c
  atomics.c
  checker.c
  cxx_runtime.c
  folds.c
  groups.c
  heap.c
  history.c
  libc_accesses.c
  libc_io.c
  libc_state.c
  locks.c
  loops.c
  order.c
  pipeline.c
  process.c
  readers.c
  report.c
  shadow.c
  signals.c
  source_lines.c
  strand_set.c
  table.c
  tasks.c
  timeline.c
  typed_loops.c
  wide_atomics.c
  workers.c)
add_library(filch-races STATIC ${sources})
filch_public_library(filch-races races)
# Its names are visible so that, if several modules of a process link it, they all use the first copy.
set_target_properties(filch-races PROPERTIES C_VISIBILITY_PRESET default INTERPROCEDURAL_OPTIMIZATION OFF)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT FILCH_INSTALL) # A project that embeds filch builds it only if it links it.
  set_target_properties(filch-races PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
target_compile_options(filch-races PRIVATE -O3 -fno-semantic-interposition -fno-lto -U_FORTIFY_SOURCE)
target_link_libraries(filch-races PUBLIC filch-fiber PRIVATE -pthread ${CMAKE_DL_LIBS} m)

# One --wrap for each WRAP(). The libraries that follow may call a wrapper too, so each file is asked for by name.
# A plugin's copy of the finder gives way to the program's only if that is exported.
set(link_flags -Wl,--export-dynamic)
foreach(source IN LISTS sources)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  string(REGEX MATCHALL "\nWRAP\\([^,]+, [A-Za-z0-9_]+" names "${text}")
  list(TRANSFORM names REPLACE ".*, " "")
  list(REMOVE_DUPLICATES names)
  if(names AND NOT source STREQUAL cxx_runtime.c)
    list(GET names 0 first)
    string(APPEND link_flags ",--undefined=__wrap_${first}")
  endif()
  foreach(name IN LISTS names)
    string(APPEND link_flags ",--wrap=${name}")
  endforeach()
endforeach()
target_link_options(filch-races INTERFACE ${link_flags})

# The compilers leave builtins, fortified calls and wide vectors uninstrumented, and gcc everything under -flto.
# addr2line finds no inlined functions in clang's DWARF 5.
set(compile_flags -DFILCH_DETAIL_RACES -gdwarf-4 -fno-builtin -fno-lto -U_FORTIFY_SOURCE
                  -fno-tree-vectorize -fno-tree-slp-vectorize -includefilch/detail/races_prelude.h)

# Both compilers instrument late. By then these passes would have added accesses that the source lacks, which would be
# false races, or would have mixed up its lines.
set(gcc_flags -fno-tree-loop-im -fno-hoist-adjacent-loads -fno-tree-cselim -fno-allow-store-data-races -fno-ipa-sra
              -fno-code-hoisting -fno-tree-sink -fno-tree-tail-merge -fno-crossjumping -fno-ipa-icf -Wno-tsan)
set(llvm_options disable-licm-promotion simplifycfg-sink-common=false tail-merge-threshold=0)
list(TRANSFORM llvm_options PREPEND "-mllvm -" OUTPUT_VARIABLE clang_flags)
list(JOIN clang_flags " " clang_flags)
target_compile_options(filch-races INTERFACE -fsanitize=thread ${compile_flags}
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:${gcc_flags}>"
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:SHELL:${clang_flags}>")

# pkg-config's flags must suit both compilers, and may be on the command that links:
# - Through -Wp the sanitizer's option reaches the compiler proper, but not the driver, which would add its library.
# - A file of specs, which clang ignores, gives gcc its own options and takes away clang's.
# - Those lie in a response file, since pkg-config and build systems drop an option that repeats.
list(JOIN gcc_flags " " gcc_flags)
list(JOIN llvm_options " %<" removals)
file(CONFIGURE OUTPUT races.specs
     CONTENT "*cc1_options:\n+ -fsanitize=thread ${gcc_flags}\n\n*self_spec:\n+ %<mllvm %<${removals}\n")
file(CONFIGURE OUTPUT races.flags CONTENT "${clang_flags}\n")
list(APPEND compile_flags -Wp,-fsanitize=thread -Wno-unused-command-line-argument
     [[-specs=${libdir}/filch/races.specs]] [[@${libdir}/filch/races.flags]])
list(JOIN compile_flags " " compile_flags)
set_target_properties(filch-races PROPERTIES
  FILCH_PC_CFLAGS "${compile_flags}" FILCH_PC_LIBS "${link_flags};-lfilch-races")
