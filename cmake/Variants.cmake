# Other builds of the library, for tests and benchmarks.

# Compiles the given layers of the library again, with a definition that its users get too.
function(filch_library_variant name definition)
  add_library(${name} OBJECT)
  filch_library_options(${name})
  target_compile_definitions(${name} PUBLIC ${definition})
  foreach(layer IN LISTS ARGN)
    get_target_property(directory filch_${layer} SOURCE_DIR)
    get_target_property(sources filch_${layer} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
      target_sources(${name} PRIVATE ${source})
    endforeach()
  endforeach()
endfunction()

# Tasks, loops and groups as a STATIC or SHARED library, whichever form filch itself has. The two forms export
# different names, so they cannot share objects.
function(filch_library_form name form)
  string(COMPARE EQUAL ${form} SHARED BUILD_SHARED_LIBS)
  filch_library_variant(${name}-objects FILCH_DETAIL_LIBRARY deque platform scheduler lifecycle observe algorithms groups)
  add_library(${name} ${form} $<TARGET_OBJECTS:${name}-objects>)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  get_target_property(libraries filch LINK_LIBRARIES)
  target_link_libraries(${name}-objects PRIVATE ${libraries})
  target_link_libraries(${name} PRIVATE ${libraries})
  target_compile_definitions(${name} INTERFACE $<$<BOOL:${FILCH_CHECKED}>:FILCH_CHECKED>)
endfunction()
