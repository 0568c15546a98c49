cmake_minimum_required(VERSION 3.21)
project(filch VERSION 0.1.0 DESCRIPTION "A work-stealing fork/join runtime for C11" LANGUAGES C)

option(FILCH_CHECKED "Stop with a message when a program breaks a rule of the API" OFF)
option(FILCH_BUILD_TESTS "Build the tests (needs Criterion)" OFF)
option(FILCH_BUILD_EXAMPLES "Build the examples" OFF)
option(FILCH_BUILD_PERF "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)

add_subdirectory(deque)
add_subdirectory(runtime)
include(cmake/Install.cmake)

if(FILCH_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(FILCH_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(FILCH_BUILD_PERF)
  add_subdirectory(perf)
endif()
