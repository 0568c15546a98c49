# The flags of filch's own targets. They are private, so none reaches a project that links filch.
function(filch_compile_options target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE $<$<BOOL:${FILCH_CHECKED}>:FILCH_CHECKED>)
  target_include_directories(${target} PRIVATE ${filch_SOURCE_DIR} ${filch_SOURCE_DIR}/include)
endfunction()

# On x86, gcc clears a struct of over 80 bytes with `rep stos`, which takes longer to start than a short loop to run.
include(CheckCCompilerFlag)
set(filch_clear_with_stores "-mmemset-strategy=unrolled_loop:256:noalign,libcall:-1:noalign")
check_c_compiler_flag(${filch_clear_with_stores} FILCH_HAS_MEMSET_STRATEGY)

# Library code is position-independent even when static, so that it can be linked into a plugin.
function(filch_library_options target)
  filch_compile_options(${target})
  target_compile_definitions(${target} PRIVATE
    FILCH_DETAIL_LIBRARY $<$<NOT:$<BOOL:${BUILD_SHARED_LIBS}>>:FILCH_DETAIL_STATIC>)
  if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    target_compile_definitions(${target} PRIVATE _FILE_OFFSET_BITS=64) # For long traces, and large inode numbers.
  endif()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  if(FILCH_HAS_MEMSET_STRATEGY)
    target_compile_options(${target} PRIVATE ${filch_clear_with_stores})
  endif()
endfunction()

# A library that users link as filch::NAME.
function(filch_public_library target name)
  filch_library_options(${target})
  add_library(filch::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} LINKER_LANGUAGE C VERSION "${filch_VERSION}" SOVERSION "${filch_VERSION_MAJOR}")
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${filch_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()
