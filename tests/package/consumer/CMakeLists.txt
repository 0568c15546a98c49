# A user's project. It embeds the checkout at FILCH_CHECKOUT, or else finds an installed filch.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

if(FILCH_CHECKOUT)
  add_subdirectory(${FILCH_CHECKOUT} filch)
  if(FILCH_BUILD_TESTS OR FILCH_BUILD_EXAMPLES OR FILCH_BUILD_PERF OR FILCH_INSTALL OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "As a subproject, filch must add only its library and leave the build type alone")
  endif()
else()
  find_package(filch 0.1 REQUIRED)
  find_package(filch REQUIRED) # Two parts of one project may each ask for it.
endif()

add_executable(fib fib.c)
target_compile_options(fib PRIVATE -O2 -std=c11 -pedantic -Wall -Wextra -Werror)
target_link_libraries(fib PRIVATE filch::filch)
