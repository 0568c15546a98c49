include(CheckLanguage)
check_language(CXX)
pkg_check_modules(TBB IMPORTED_TARGET tbb>=2021)
if(NOT CMAKE_CXX_COMPILER OR NOT TBB_FOUND)
  add_missing_contender(onetbb "g++ and libtbb-dev")
  return()
endif()

enable_language(CXX)
set_source_files_properties(${host_main} ${task_kernels} ${loop_kernels} ${algorithm_kernels} PROPERTIES LANGUAGE CXX)
add_contender(
  onetbb
  VERSION ${TBB_VERSION}
  SOURCES adapter.cpp pipeline.cpp ${task_kernels} ${loop_kernels} ${algorithm_kernels} ${pipeline_kernels}
  LIBRARIES PkgConfig::TBB)

# oneTBB's headers take most of the build's time. Tools that read the compile commands would miss the compiled header.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  target_precompile_headers(contender-onetbb PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/adapter.h>)
endif()
